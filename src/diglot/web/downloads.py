"""A file that is made for one answer."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.responses import FileResponse
from starlette.background import BackgroundTask


def download_of(write: Callable[[Path], tuple[Path, str]]) -> FileResponse:
    """`write` gets an empty folder, and returns its file and a summary of what that holds."""
    folder = TemporaryDirectory(prefix="diglot-")
    try:
        path, summary = write(Path(folder.name))
    except BaseException:
        folder.cleanup()
        raise
    return FileResponse(
        path,
        filename=path.name,
        media_type="application/octet-stream",
        headers={"diglot-summary": summary},
        background=BackgroundTask(folder.cleanup),
    )
