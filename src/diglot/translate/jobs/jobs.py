"""The files that are open for one model. They lie in a folder beside it."""

import shutil
from collections import OrderedDict
from pathlib import Path

from diglot.audit.terms.glossary import Glossary
from diglot.core.errors import InputError
from diglot.corpus.pairs import Languages
from diglot.memory.model import TranslationModel
from diglot.translate.jobs import uploads
from diglot.translate.jobs.job import Job
from diglot.translate.jobs.uploads import File, Upload

SUFFIX = ".files"
MAX_OPEN = 100

_KEPT_IN_MEMORY = 4


class Jobs:
    """The files that are being translated with a saved model, here or in another process.

    One thread at a time may use it and its jobs.
    """

    def __init__(
        self, model: TranslationModel, languages: Languages, glossary: Glossary | None = None
    ) -> None:
        if model._path is None:
            raise InputError("open files are kept beside the model, so save it first")
        self._model, self._languages, self._glossary = model, languages, glossary
        self._folder = Path(f"{Path(model._path).resolve()}{SUFFIX}")
        self._loaded: OrderedDict[str, Job] = OrderedDict()

    def open(
        self,
        file: File,
        target: File | None = None,
        *,
        target_lang: str | None = None,
        encoding: str = "utf-8",
    ) -> Job:
        """Keep a copy of a file to translate. Its name, such as "de.po", tells its format.

        For files paired by key, this is the source file, and `target` its translation so far.
        """
        if len(self.list()) >= MAX_OPEN:
            raise InputError(f"the limit is {MAX_OPEN} open files; close one first")
        reading = self._languages, target_lang, encoding
        upload = uploads.new_upload(self._folder, file, target, *reading)
        try:
            uploads.store(upload, file, target)
            job = Job(upload, self._model, self._glossary)
            uploads.publish(upload)
        except BaseException:
            shutil.rmtree(upload.folder, ignore_errors=True)
            raise
        return self._keep(job)

    def list(self) -> list[Upload]:
        return uploads.uploads_in(self._folder)

    def get(self, id: str) -> Job | None:
        if id in self._loaded and (self._folder / id).is_dir():
            self._loaded.move_to_end(id)
            return self._loaded[id]
        upload = uploads.upload_at(self._folder, id)
        return self._keep(Job(upload, self._model, self._glossary)) if upload else None

    def close(self, id: str) -> bool:
        """Delete the copy of the file, and all work on it. False if it is not open."""
        self._loaded.pop(id, None)
        if upload := uploads.upload_at(self._folder, id):
            shutil.rmtree(upload.folder)
        return bool(upload)

    def _keep(self, job: Job) -> Job:
        self._loaded[job.id] = job
        if len(self._loaded) > _KEPT_IN_MEMORY:
            self._loaded.popitem(last=False)
        return job
