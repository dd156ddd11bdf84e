"""What was released keeps working. Mend the code when these fail, not the files that they read."""

import json
import shutil
from pathlib import Path

import pytest
from released.interface import extends, interface
from released.models import answers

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
