import json
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from isogloss.runtime import modelfile, spreadsheet
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.files import atomic, check_writable, write_text


def read(path, kind="toy"):
    return modelfile.read_model(path, kind, lambda state: state)


def test_a_model_file_keeps_arrays_bytes_and_json(tmp_path):
    matrix = np.arange(6.0).reshape(2, 3).T
    state = {"parts": [{"matrix": matrix, "one": np.array(2)}], "graph": b"\0\1", "name": "å", "count": np.int64(3)}
    modelfile.write_model(tmp_path / "model", "toy", state)
    loaded = read(tmp_path / "model")
    assert (loaded["parts"][0]["matrix"] == matrix).all()
    assert (loaded["parts"][0]["one"].shape, loaded["graph"], loaded["name"], loaded["count"]) == ((), b"\0\1", "å", 3)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-5], lambda data: data[:-1] + b"\7", lambda data: b"", bytes.upper]
)
def test_a_damaged_model_is_refused(tmp_path, damage):
    modelfile.write_model(tmp_path / "model", "toy", {"weights": np.ones(9)})
    (tmp_path / "model").write_bytes(damage((tmp_path / "model").read_bytes()))
    with pytest.raises(IsoglossError, match="damaged"):
        read(tmp_path / "model")


def test_foreign_newer_and_other_kinds_of_model_are_refused(tmp_path):
    save_file({"weights": np.ones(3)}, tmp_path / "foreign")
    save_file({}, tmp_path / "newer", {"isogloss": "99", "state": json.dumps({})})
    modelfile.write_model(tmp_path / "other", "aligner", {})
    for name, message in (
        ("foreign", "no isogloss toy"),
        ("newer", "upgrade"),
        ("other", "aligner"),
        ("none", "no toy"),
    ):
        with pytest.raises(IsoglossError, match=message):
            read(tmp_path / name)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write_half():
        with atomic(tmp_path / "out.csv") as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.csv": "old"}


def test_a_pipe_is_never_replaced_and_a_link_is_followed(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for write in (check_writable, lambda path: write_text(path, "new")):
        with pytest.raises(IsoglossError, match="a device or a pipe"):
            write(tmp_path / "pipe")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "pipe").is_fifo()
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


def test_an_input_is_never_an_output_even_through_a_link(tmp_path):
    (tmp_path / "in.csv").touch()
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    with pytest.raises(IsoglossError, match="overwritten"):
        check_writable(tmp_path / "link.csv", inputs=[tmp_path / "in.csv"])


@given(st.text("='+-@\t1a", max_size=5))
def test_defusing_can_be_undone(text):
    assert spreadsheet.restore(spreadsheet.defuse(text)) == text


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    spreadsheet.write_csv(tmp_path / "out.csv", pd.DataFrame({"=a": ["=1+1", "-3"], "b": [-1.5, 2.0]}))
    assert (tmp_path / "out.csv").read_text() == "'=a,b\n'=1+1,-1.5\n-3,2.0\n"
