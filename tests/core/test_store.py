import itertools
import os
from pathlib import Path

import numpy as np
import pytest

from diglot import ModelError
from diglot.core.store import MANIFEST, Bundle, load_bundle, save_bundle


def bundle(mark):
    arrays = {"grid": np.full((2, 3), mark, np.float32), "none": np.zeros((0, 2), np.int64)}
    part = Bundle("part", 1, {}, {"ids": np.arange(mark, dtype=np.int32)})
    return Bundle("whole", 1, {"mark": mark, "name": "é"}, arrays, (part,))


def mark_of(path):
    loaded = load_bundle(path, "whole", 1)
    mark = loaded.settings["mark"]
    assert loaded.arrays["grid"].tolist() == [[mark] * 3] * 2
    assert loaded.arrays["none"].shape == (0, 2)
    assert loaded.parts[0].arrays["ids"].tolist() == list(range(mark))
    return mark


@pytest.fixture
def model(tmp_path):
    save_bundle(bundle(3), tmp_path / "model")
    return tmp_path / "model"


def test_a_model_and_its_parts_load(model):
    assert mark_of(model) == 3
    assert load_bundle(model, "part", 1).arrays["ids"].tolist() == [0, 1, 2]


def test_saving_again_replaces_the_model_and_nothing_else(model):
    (model / "notes.txt").write_text("mine")
    files = len(list(model.glob("[!.]*")))  # the lock is hidden
    save_bundle(bundle(5), model)
    assert mark_of(model) == 5
    assert (model / "notes.txt").read_text() == "mine"
    assert len(list(model.glob("[!.]*"))) == files
    assert list(model.parent.iterdir()) == [model]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace"), (Path, "unlink")])
def test_a_save_that_stops_anywhere_leaves_one_whole_model(model, failure, owner, step):
    real = getattr(owner, step)
    for survived in itertools.count():
        calls = itertools.count()

        def failing(*arguments, calls=calls, survived=survived, **options):
            if next(calls) >= survived:
                raise failure
            return real(*arguments, **options)

        save_bundle(bundle(3), model)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(owner, step, failing)
            try:
                save_bundle(bundle(5), model)
                break
            except (KeyboardInterrupt, ModelError):
                # The guard's trial file is removed before the save, and old arrays after it.
                assert mark_of(model) == (5 if step == "unlink" and survived else 3)
    # An old array that cannot be removed, as a mapped one on Windows, does not fail the save.
    assert survived == 1 if step == "unlink" and isinstance(failure, OSError) else survived > 1
    assert mark_of(model) == 5


@pytest.mark.parametrize("name", ["thesis.tex", MANIFEST])
def test_other_folders_and_files_are_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(ModelError, match="not a diglot model"):
            save_bundle(bundle(1), target)
        with pytest.raises(ModelError, match="not a diglot model"):
            load_bundle(target, "whole", 1)
    assert (tmp_path / name).read_text() == "{}"


def test_any_damage_is_refused(model):
    for file in [file for file in model.iterdir() if file.stat().st_size]:
        content = file.read_bytes()
        middle = len(content) // 2
        for damaged in (content[:middle], content[:middle] + b"#" + content[middle + 1 :]):
            file.write_bytes(damaged)
            with pytest.raises(ModelError, match="damaged"):
                load_bundle(model, "whole", 1)
        file.unlink()
        with pytest.raises(ModelError, match=file.name):
            load_bundle(model, "whole", 1)
        file.write_bytes(content)


def test_another_kind_or_a_newer_format_is_named(model):
    with pytest.raises(ModelError, match="kind 'whole', not 'codec'"):
        load_bundle(model, "codec", 1)
    with pytest.raises(ModelError, match="upgrade diglot"):
        load_bundle(model, "whole", 0)
