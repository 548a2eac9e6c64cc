"""The feature cache."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from isogloss.cli.app import app
from isogloss.runtime import cache
from isogloss.runtime.errors import IsoglossError

ARRAYS = {"values": np.arange(1000, dtype=np.float64)}
KEY = cache.digest("first")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ISOGLOSS_CACHE", str(tmp_path))
    return tmp_path


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_bound_holds_and_what_is_in_use_stays(monkeypatch):
    monkeypatch.setenv("ISOGLOSS_CACHE_GB", "0.002")
    cache.put(KEY, ARRAYS)
    for number in range(400):
        cache.put(cache.digest(number), ARRAYS)
        if number % 20 == 0:
            assert cache.get(KEY) is not None
            assert cache.usage("features").size <= 2e6
    assert cache.has(cache.digest(399))
    assert not cache.has(cache.digest(0))


def test_a_bad_bound_is_one_sentence(monkeypatch):
    monkeypatch.setenv("ISOGLOSS_CACHE_GB", "lots")
    with pytest.raises(IsoglossError, match="number of gigabytes"):
        cache.put(KEY, ARRAYS)


def test_a_changed_file_gets_a_new_key_even_with_its_size_and_date_kept(folder):
    path = folder / "a.wav"
    keys = set()
    for number in range(10):
        path.write_bytes(bytes([number]))
        os.utime(path, (0, 0))
        keys.add(cache.file_digest(path))
    assert len(keys) == 10


def test_a_damaged_entry_is_absent(folder):
    cache.put(KEY, ARRAYS)
    (entry,) = entries(folder)
    entry.write_bytes(entry.read_bytes()[:500])
    assert cache.get(KEY) is None
    assert not cache.has(KEY)


def test_readers_see_whole_entries_while_others_write_and_clear():
    def use(number):
        if number % 10 == 0:
            cache.clear("features")
        cache.put(KEY, ARRAYS)
        found = cache.get(KEY)
        return None if found is None else np.array_equal(found["values"], ARRAYS["values"])

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(use, range(100))) - {None} == {True}


def test_a_full_disk_loses_no_finished_entry(folder, monkeypatch):
    def fill(path, _data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    cache.put(KEY, ARRAYS)
    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(IsoglossError, match=r"No space left on device\): make room"):
        cache.put(cache.digest("second"), ARRAYS)
    assert len(entries(folder)) == 1
    assert cache.get(KEY) is not None


def test_the_command_shows_and_clears_only_what_is_ours(folder):
    cache.put(KEY, ARRAYS)
    kept = [folder / "features" / "thesis.csv", folder / "encoders" / "graph.onnx"]
    for path in kept:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    assert "in 1 entry" in CliRunner().invoke(app, ["cache"]).output
    assert CliRunner().invoke(app, ["cache", "clear"]).exit_code == 0
    assert set(entries(folder)) == set(kept)
