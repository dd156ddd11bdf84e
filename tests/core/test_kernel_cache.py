"""The cache of compiled code, on a small package of kernels that the tests edit."""

import importlib
import os
import pkgutil
import subprocess
import sys

import pytest

import diglot
from diglot.core.runtime import kernels
from diglot.core.runtime.fingerprints import fingerprint

SOURCES = {
    "constants": "import numpy as np\nSTEP = 1\nOFFSET = 20\nTABLE = np.array([300, 0])\n",
    "shapes": "from typing import NamedTuple\nclass Box(NamedTuple):\n    low: int\n    high: int\n",
    "helpers": (
        "from diglot.core.runtime.kernels import inline_kernel\n"
        "from toy.constants import STEP\n"
        "@inline_kernel\ndef step(x, times=1):\n    return x + STEP * times\n"
    ),
    "loops": (
        "from diglot.core.runtime.kernels import kernel\n"
        "from toy import constants\nfrom toy.constants import TABLE\nfrom toy.helpers import step\n"
        "@kernel\ndef total(box):\n    return step(box.low) + constants.OFFSET + TABLE[0]\n"
    ),
    "api": "from toy.loops import total\nfrom toy.shapes import Box\ndef run(x):\n    return total(Box(x, 5000))\n",
}
PROGRAM = """
import sys, numpy as np, toy.api as api
print(api.run(getattr(np, sys.argv[1])(4000)), sum(api.total.stats.cache_misses.values()))
"""


class Toy:
    """The package, for `call` in this process and for `start` in another."""

    def __init__(self, folder):
        self.folder = folder / "toy"
        self.folder.mkdir()
        for name, text in SOURCES.items():
            (self.folder / f"{name}.py").write_text(text)

    def edit(self, name, old, new):
        path = self.folder / f"{name}.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def call(self):
        """The result, and whether it had to be compiled."""
        self.forget()
        api = importlib.import_module("toy.api")
        return api.run(4000), bool(api.total.stats.cache_misses)

    def forget(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]
        importlib.invalidate_caches()

    def start(self, dtype):
        cache = {"NUMBA_CACHE_DIR": str(self.folder.parent / "cache")}
        command = [sys.executable, "-c", PROGRAM, dtype]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder.parent, env=os.environ | cache, **options)

    def files(self):
        return sorted(path for path in self.folder.parent.glob("cache/*/*"))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    package = Toy(tmp_path)
    yield package
    package.forget()


@pytest.mark.parametrize(
    ("module", "old", "new", "expected"),
    [
        ("constants", "STEP = 1", "STEP = 2", 4322),
        ("constants", "STEP = 1", "STEP = 1.5", 4321.5),
        ("constants", "OFFSET = 20", "OFFSET = 30", 4331),
        ("constants", "[300, 0]", "[400, 0]", 4421),
        ("helpers", "x + STEP", "x - STEP", 4319),
        ("helpers", "times=1", "times=3", 4323),
        ("shapes", "low: int\n    high", "high: int\n    low", 5321),
    ],
)
def test_a_change_in_another_module_is_compiled_in(toy, module, old, new, expected):
    assert toy.call() == (4321, True)
    toy.edit(module, old, new)
    assert toy.call() == (expected, True)
    assert toy.call() == (expected, False)


def test_a_change_that_no_kernel_sees_compiles_nothing(toy):
    toy.call()
    toy.edit("constants", "STEP = 1", "OTHER = 7\nSTEP = 1")
    toy.edit("loops", "@kernel", "# A comment.\n@kernel")
    assert toy.call() == (4321, False)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: bytes(len(content)),
        lambda content: content[:900] + bytes([content[900] ^ 1]) + content[901:],
    ],
    ids=["empty", "cut", "zeros", "one bit"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(toy, damage):
    toy.call()
    files = toy.files()
    for path in files:
        path.write_bytes(damage(path.read_bytes()))
    assert toy.call() == (4321, True)
    assert toy.call() == (4321, False)
    assert toy.files() == files


def test_a_cache_that_names_a_module_which_has_moved(toy, monkeypatch):
    toy.call()
    (toy.folder / "shapes.py").rename(toy.folder / "boxes.py")
    toy.edit("api", "toy.shapes", "toy.boxes")
    assert toy.call() == (4321, True)

    monkeypatch.setattr(kernels, "fingerprint", lambda *values: b"")  # so that it is unpickled
    toy.call()
    (toy.folder / "boxes.py").rename(toy.folder / "shapes.py")
    toy.edit("api", "toy.boxes", "toy.shapes")
    assert toy.call() == (4321, True)


def test_a_failed_write_is_said_once_and_leaves_no_draft(toy, caplog):
    toy.call()
    files = toy.files()
    for path in files:
        path.unlink()
        path.mkdir()
    kernels._say_once.cache_clear()
    with caplog.at_level("INFO", "diglot"):
        assert toy.call() == (4321, True)
    assert caplog.text.count("cannot be saved") == 1
    assert toy.files() == files


def test_no_folder_can_be_written(toy, monkeypatch):
    monkeypatch.setattr(kernels.CompileResultCacheImpl, "_locator_classes", [])
    assert [toy.call(), toy.call()] == [(4321, True)] * 2


def test_eight_first_runs_at_once(toy):
    dtypes = ["int16", "int32", "float32", "float64"]
    expected = ["4321", "4321", "4321.0", "4321.0"]
    first = [toy.start(dtype) for dtype in dtypes * 2]
    assert [run.communicate()[0].split()[0] for run in first] == expected * 2
    later = [toy.start(dtype) for dtype in dtypes]
    assert [run.communicate()[0] for run in later] == [f"{value} 0\n" for value in expected]
    assert {path.suffix for path in toy.files()} == {".kernel"}


def all_fingerprints():
    found = {}
    for engine in ("align", "lm", "vocab", "memory"):
        for module in pkgutil.walk_packages(
            [f"{diglot.__path__[0]}/{engine}"], f"diglot.{engine}."
        ):
            for value in vars(importlib.import_module(module.name)).values():
                if hasattr(value, "py_func"):
                    found[f"{value.__module__}.{value.__name__}"] = fingerprint(value).hex()
    return found


def test_every_kernel_has_the_same_fingerprint_in_another_process():
    program = f"import runpy; print(runpy.run_path({__file__!r})['all_fingerprints']())"
    found = all_fingerprints()
    assert len(found) > 100
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{found}\n"
