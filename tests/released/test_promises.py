"""What was released keeps working. Mend the code when these fail, not the files that they read."""

import json
import shutil
from pathlib import Path

import pytest
from released.interface import extends, interface
from released.models import answers
from web.samples import running

from diglot import TranslationModel

HERE = Path(__file__).parent
SAVED = [
    pytest.param(listing.parent, name, expected, id=f"{listing.parent.name}-{name}")
    for listing in sorted(HERE.glob("format*/expected.json"))
    for name, expected in json.loads(listing.read_text()).items()
]


@pytest.mark.parametrize(("folder", "name", "expected"), SAVED)
def test_a_saved_model_gives_what_it_gave(folder, name, expected, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    near = [pytest.approx(v, rel=1e-3, abs=1e-5) if isinstance(v, float) else v for v in expected]
    assert answers(copy / name) == near


def test_the_public_interface_is_the_listed_one():
    listed, found = set((HERE / "interface.txt").read_text().splitlines()), set(interface())
    gone = [old for old in listed - found if not any(extends(new, old) for new in found - {old})]
    assert not gone, "released, and now changed or gone"
    assert not found - listed, "new; see interface.py if it is meant to be public"


def test_open_files_and_withdrawals_of_version_1(tmp_path):
    copy = shutil.copytree(HERE / "work1", tmp_path / "copy")
    shutil.copytree(HERE / "format2" / "translation", copy / "translation")
    with running(copy / "translation") as client:
        (listed,) = client.get("api/files").json()["files"]
        route = f"api/files/{listed['id']}"
        assert client.get(f"{route}/download").content == (copy / "fr.po").read_bytes()
        assert client.get(f"{route}/units/2").json()["unit"]["draft"][0]["text"] == "Copier"
    model = TranslationModel.load(copy / "translation")
    assert [match.pair.target for match in model.matches("kernel")] == ["noyau"]
    assert not model.matches("cell")
