"""Memories of about 20,000 pairs in many languages, from the catalogs of Debian's packages."""

import random
import re
import shutil
import subprocess
from functools import cache

import diglot
from benchmarks.harness import OUTPUT

FOLDER = OUTPUT / "memories"
SIZE = 20_000
PACKAGES = """binutils-common coreutils gcc-12-locales gimp-data git libc-l10n libglib2.0-data
libgtk-3-common postgresql-15 postgresql-client-15""".split()

# Each language, with the related ones that are planted in it.
TUNING = {
    "de": ["da"], "fr": ["ca"], "es": ["pt_BR", "gl", "ca"], "pt_BR": ["es", "gl"], "da": ["nb"],
    "ru": ["bg", "be"], "bg": ["ru", "mk"], "pl": ["sk", "sl"], "sk": ["pl", "sl"], "hr": ["sl"],
    "fi": ["et"], "hu": ["fi"], "tr": ["hu"], "id": ["tr"], "ja": ["zh_CN"], "zh_CN": ["ja"],
    "ko": ["ja"],
}  # fmt: skip
TEST = {"uk": ["ru"], "sv": ["da"], "nl": ["de"], "it": ["es"], "cs": ["pl"], "ro": ["it"]}

_CATALOG = re.compile(r"/(?:locale|resource)/(\w+)/LC_MESSAGES/")


@cache
def whole_memory(language: str) -> list[tuple[str, str]]:
    """It is fetched on first use, which needs a machine with Debian's apt."""
    if not (FOLDER / "fetched").exists():
        _fetch()
    catalogs = map(diglot.read_corpus, (FOLDER / language).iterdir())
    return sorted((pair.source, pair.target) for pairs in catalogs for pair in pairs)


def memory(language: str, size: int = SIZE, seed: int = 0) -> list[tuple[str, str]]:
    pairs = whole_memory(language)
    return sorted(random.Random(seed).sample(pairs, min(size, len(pairs))))


def _fetch() -> None:
    related = TUNING | TEST
    languages = {*related, *(other for others in related.values() for other in others)}
    offices = [f"libreoffice-l10n-{tag.lower().replace('_', '-')}" for tag in languages]
    (downloads := OUTPUT / "packages").mkdir(parents=True, exist_ok=True)
    subprocess.run(["apt-get", "-qq", "download", *PACKAGES, *offices], cwd=downloads, check=True)
    for package in downloads.glob("*.deb"):
        subprocess.run(["dpkg", "--extract", package, downloads], check=True)
    for path in downloads.rglob("*.mo"):
        if (found := _CATALOG.search(str(path))) and found[1] in languages:
            (FOLDER / found[1]).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, FOLDER / found[1] / path.name)
    shutil.rmtree(downloads)
    (FOLDER / "fetched").touch()
