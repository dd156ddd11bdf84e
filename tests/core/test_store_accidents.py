"""Saves that meet other saves, loads, mount points and Windows."""

import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from core.test_store import bundle, mark_of

from diglot import ModelError
from diglot.core.store import load_bundle, save_bundle, save_or_rescue


@pytest.mark.parametrize("exists", [False, True])
def test_saves_at_once_leave_one_of_their_models(tmp_path, exists):
    for trial in range(15):
        path, start = tmp_path / str(trial), threading.Barrier(4)
        if exists:
            save_bundle(bundle(9), path)

        def save(mark, path=path, start=start):
            start.wait()
            save_bundle(bundle(mark), path)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(save, range(1, 5)))
        assert mark_of(path) in range(1, 5)
    assert len(list(tmp_path.iterdir())) == 15


def test_a_load_during_a_save_gives_the_old_model_or_the_new(tmp_path):
    save_bundle(bundle(1), path := tmp_path / "model")
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(lambda: [save_bundle(bundle(1 + n % 2), path) for n in range(80)])
        seen = set()
        while not saving.done():
            seen.add(mark_of(path))
        saving.result()
    assert seen == {1, 2}


def test_an_empty_mount_point_takes_a_model(tmp_path, monkeypatch):
    """Nothing can replace a mount point, or be moved into it from outside. Nor on Windows."""
    (volume := tmp_path / "volume").mkdir()
    (volume / "lost+found").mkdir()
    for name in ("replace", "rename"):

        def move(source, target, real=getattr(os, name)):  # noqa: B008
            if volume not in Path(source).parents or volume not in Path(target).parents:
                raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
            real(source, target)

        monkeypatch.setattr(os, name, move)
    for mark in (1, 2):
        save_bundle(bundle(mark), volume)
        assert mark_of(volume) == mark


def test_a_mapped_model_is_replaced_where_mapped_files_cannot_be(tmp_path, monkeypatch):
    save_bundle(bundle(1), path := tmp_path / "model")
    old, mapped = load_bundle(path, "whole", 1), set(path.glob("*.bin"))
    for name in ("replace", "unlink"):

        def as_on_windows(*paths, real=getattr(os, name), **options):  # noqa: B008
            if Path(paths[-1]) in mapped:
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            real(*paths, **options)

        monkeypatch.setattr(os, name, as_on_windows)
    for mark in (1, 2):
        save_bundle(bundle(mark), path)
        assert mark_of(path) == mark
    assert old.arrays["grid"][0, 0] == 1
    monkeypatch.undo()
    save_bundle(bundle(2), path)
    assert len(list(path.glob("*.bin"))) == 3


def test_a_trained_model_is_saved_elsewhere_if_its_place_is_gone(tmp_path, monkeypatch):
    class Trained:
        def save(self, path, force=False):
            save_bundle(bundle(4), path, force=force)

    monkeypatch.chdir(tmp_path)
    with pytest.raises(ModelError, match="saved as") as refusal:
        save_or_rescue(Trained(), tmp_path / "gone" / "de.model", force=False)
    (spare,) = tmp_path.iterdir()
    assert str(spare) in str(refusal.value)
    assert mark_of(spare) == 4
