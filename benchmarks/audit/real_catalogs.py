"""Real PO files with their flags: Django's from pip, and those of Debian's source packages."""

import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from benchmarks.harness import OUTPUT

FOLDER = OUTPUT / "catalogs"
DJANGO = "django==5.2.20"
DEBIAN = "apt coreutils dpkg git glib2.0 grep system-config-printer tar wget".split()

_LANGUAGE = re.compile(r"(?:locale/(\w+)/LC_MESSAGES/\w+|po/(\w+))\.po$")


def catalogs(language: str) -> list[Path]:
    """They are fetched on first use, which needs a machine with Debian's apt."""
    if not (FOLDER / "fetched").exists():
        downloads = OUTPUT / "downloads"
        downloads.mkdir(parents=True, exist_ok=True)
        _fetch_django(downloads)
        _fetch_debian(downloads)
        shutil.rmtree(downloads)
        (FOLDER / "fetched").touch()
    return sorted((FOLDER / language).glob("*.po"))


def _fetch_django(downloads: Path) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", DJANGO]
    subprocess.run(command, cwd=downloads, check=True)
    with zipfile.ZipFile(next(downloads.glob("*.whl"))) as wheel:
        for name in filter(_LANGUAGE.search, wheel.namelist()):
            _keep(name, wheel.read(name))


def _fetch_debian(downloads: Path) -> None:
    """From the machine's own mirror, with lists of our own, so that its apt stays as it is."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian"]
    mirror = min(subprocess.check_output(query, text=True).splitlines(), key=len)
    (downloads / "lists" / "partial").mkdir(parents=True, exist_ok=True)
    (downloads / "sources.list").write_text(f"deb-src {mirror} main\n")
    settings = {
        "Dir::Etc::SourceList": downloads / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": downloads / "lists",
        "Dir::Cache": downloads,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "source", "--tar-only", *DEBIAN], cwd=downloads, check=True)
    for path in downloads.glob("*.tar.?z"):
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and _LANGUAGE.search(member.name):
                    _keep(member.name, archive.extractfile(member).read())


def _keep(name: str, content: bytes) -> None:
    """Manuals are left out, since their markup is not that of a program's messages."""
    found = _LANGUAGE.search(name)
    if not re.search("/(?:doc|man|tests?|t)/", name):
        language = found[1] or found[2]
        path = FOLDER / language / name.replace(f"/{language}", "").replace("/", "_")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
