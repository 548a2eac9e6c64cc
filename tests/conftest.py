"""Fixtures that every test may use."""

import io
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from isogloss.cli.app import main

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests never touch the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ISOGLOSS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, lexicons and TextGrids. Tests that ask for it are skipped without it."""
    if not os.environ.get("ISOGLOSS_DATA"):
        pytest.skip("ISOGLOSS_DATA is not set")
    return Path(os.environ["ISOGLOSS_DATA"]).resolve()


@pytest.fixture(scope="session")
def hum_manifest(tmp_path_factory):
    from tests import toys

    return toys.write_corpus(tmp_path_factory.mktemp("hums"))


@pytest.fixture
def hums(hum_manifest, monkeypatch):
    """A manifest of hums in three classes of `pitch`, with the system `nearest` registered."""
    from tests import toys

    toys.register(monkeypatch)
    return hum_manifest


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command in this process, for its exit status, its output and its errors."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["isogloss", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
