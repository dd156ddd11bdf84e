"""The cache of compiled code, on a small package of kernels that the tests edit."""

import importlib
import pkgutil
import subprocess
import sys

import pytest

import diglot
from diglot.core.runtime.kernels import Kernel
from diglot.core.runtime.machine import files
from diglot.core.runtime.machine.fingerprints import fingerprint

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
print(api.run(getattr(np, sys.argv[1])(4000)), "numba" in sys.modules)
"""


class Toy:
    """The package, for `call` in this process and for `start` in another."""

    def __init__(self, folder):
        self.folder = folder / "toy"
        self.folder.mkdir()
        self.compiled = []
        for name, text in SOURCES.items():
            (self.folder / f"{name}.py").write_text(text)

    def edit(self, name, old, new):
        path = self.folder / f"{name}.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def call(self):
        """The result, and whether it had to be compiled."""
        self.forget()
        self.compiled.clear()
        return importlib.import_module("toy.api").run(4000), bool(self.compiled)

    def forget(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]
        importlib.invalidate_caches()

    def start(self, dtype):
        command = [sys.executable, "-c", PROGRAM, dtype]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder.parent, **options)

    def files(self):
        return sorted(path for path in self.folder.parent.glob("cache/*/*.kernel"))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("DIGLOT_CACHE", str(tmp_path / "cache"))
    package, compile_file = Toy(tmp_path), files.CodeFile.compile

    def noting(file):
        package.compiled.append(file)
        return compile_file(file)

    monkeypatch.setattr(files.CodeFile, "compile", noting)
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
    [path] = toy.files()
    path.write_bytes(damage(path.read_bytes()))
    assert toy.call() == (4321, True)
    assert toy.call() == (4321, False)
    assert toy.files() == [path]


def test_a_cache_that_names_a_module_which_has_moved(toy):
    toy.call()
    (toy.folder / "shapes.py").rename(toy.folder / "boxes.py")
    toy.edit("api", "toy.shapes", "toy.boxes")
    assert toy.call() == (4321, True)


def test_a_failed_write_is_said_once_and_leaves_no_draft(toy, caplog):
    toy.call()
    [path] = toy.files()
    path.unlink()
    path.mkdir()
    files.say_once.cache_clear()
    with caplog.at_level("INFO", "diglot"):
        assert [toy.call(), toy.call()] == [(4321, True)] * 2
    assert caplog.text.count("cannot be saved") == 1
    assert set(path.parent.iterdir()) <= {path, path.with_suffix(".lock")}


def test_no_folder_can_be_written(toy, tmp_path):
    (tmp_path / "cache").touch()
    assert [toy.call(), toy.call()] == [(4321, True)] * 2


def test_the_folder_that_is_set_for_numba_is_used(toy, monkeypatch, tmp_path):
    monkeypatch.delenv("DIGLOT_CACHE")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    toy.call()
    assert [path.parent.name for path in toy.files()] == ["diglot"]


def test_first_runs_at_once_compile_once_and_later_ones_need_no_compiler(toy):
    dtypes, expected = ["int32", "float32"], ["4321", "4321.0"]
    first = [toy.start(dtype) for dtype in dtypes * 2]
    said = sorted(run.communicate()[0] for run in first)
    assert said == [f"{value} {compiled}\n" for value in expected for compiled in (False, True)]
    later = [toy.start(dtype) for dtype in dtypes]
    assert [run.communicate()[0] for run in later] == [f"{value} False\n" for value in expected]


def all_fingerprints():
    found = {}
    for engine in ("align", "lm", "vocab", "memory"):
        for module in pkgutil.walk_packages(
            [f"{diglot.__path__[0]}/{engine}"], f"diglot.{engine}."
        ):
            for value in vars(importlib.import_module(module.name)).values():
                if isinstance(value, Kernel):
                    found[value.name] = fingerprint(value).hex()
    return found


def test_every_kernel_has_the_same_fingerprint_in_another_process():
    program = f"import runpy; print(runpy.run_path({__file__!r})['all_fingerprints']())"
    found = all_fingerprints()
    assert len(found) > 100
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{found}\n"
