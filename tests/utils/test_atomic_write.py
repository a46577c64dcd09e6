import sys
from pathlib import Path

import pytest

from tourism_nlp.utils.atomic import atomic_write, atomic_write_all, atomic_write_text


def read_directory(directory):
    return {path.name: path.read_text(encoding="utf-8") for path in directory.iterdir()}


def write_new(paths):
    with atomic_write_all(paths) as temp_paths:
        for path in temp_paths:
            path.write_text("new", encoding="utf-8")


def test_atomic_write_all_replaces_every_file(tmp_path):
    atomic_write_text(tmp_path / "a", "old")
    write_new([tmp_path / "a", tmp_path / "b"])
    assert read_directory(tmp_path) == {"a": "new", "b": "new"}


def test_atomic_write_all_rolls_back_if_last_file_is_locked(tmp_path, monkeypatch):
    for name in "ac":
        atomic_write_text(tmp_path / name, "old")
    replace = Path.replace

    def replace_unless_locked(source, target):
        if target.name == "c":
            raise PermissionError(target)
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    with pytest.raises(PermissionError):
        write_new([tmp_path / name for name in "abc"])
    assert read_directory(tmp_path) == {"a": "old", "c": "old"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows goes by age")
def test_atomic_write_removes_only_stale_partial_directories(tmp_path):
    with atomic_write(tmp_path / "a") as active:
        active.write_text("a", encoding="utf-8")
        for name in (".partial-k3x_09ab", ".partial-mine"):
            (tmp_path / name).mkdir()
        atomic_write_text(tmp_path / "b", "b")
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b", ".partial-mine"}
