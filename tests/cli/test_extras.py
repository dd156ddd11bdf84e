"""Each part of diglot loads with its own extra alone."""

import subprocess
import sys

import pytest

EXTRAS = {
    "plot": ["matplotlib"],
    "code": ["wordfreq"],
    "demo": ["jupyterlab_language_pack_fr_FR"],
    "neural": ["torch", "transformers", "tokenizers", "huggingface_hub", "safetensors", "yaml"],
    "web": ["fastapi", "pydantic", "starlette", "uvicorn"],
    "cluster": ["dask", "distributed", "filelock"],
}
NEEDED_BY = {
    "neural": ("diglot.quality", "diglot.core.neural"),
    "web": ("diglot.web",),
    "cluster": ("diglot.core.runtime.cluster",),
}
PROGRAM = """
import importlib, pathlib, sys
sys.modules.update(dict.fromkeys({missing}))
import diglot
root = pathlib.Path(diglot.__file__).parent
for path in root.rglob("[!_]*.py"):
    name = ".".join(path.relative_to(root.parent).with_suffix("").parts)
    if not name.startswith({skipped}):
        print(importlib.import_module(name).__name__)
"""


@pytest.mark.parametrize("installed", ["none", "web"])
def test_modules_load_without_the_other_extras(installed):
    missing = [name for extra, names in EXTRAS.items() if extra != installed for name in names]
    skipped = sum((names for extra, names in NEEDED_BY.items() if extra != installed), ())
    program = PROGRAM.format(missing=missing, skipped=skipped)
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "diglot.audit.run" in loaded
    assert ("diglot.web.server" in loaded) == (installed == "web")
