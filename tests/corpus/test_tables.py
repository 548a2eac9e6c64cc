"""Tables as people save them."""

import csv
import datetime
import gzip
import unicodedata

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.corpus.tables import find_column, read_table, require_column
from isogloss.corpus.text import read_text, tidy
from isogloss.corpus.times import decimal_mark, format_time, parse_channel, parse_time
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.spreadsheet import write_csv

CLEAN = 'path,town,note\na.wav,Malmö,"one, two"\nb.wav,no,007\nc.wav,nan,\n'
ROWS = [["a.wav", "Malmö", "one, two"], ["b.wav", "no", "007"], ["c.wav", "nan", ""]]
SEMICOLONS = "path;town;note\na.wav;Malmö;one, two\nb.wav;no;007\nc.wav;nan;\n"
FORMS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": SEMICOLONS.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "separator hint": f"sep=;\n{SEMICOLONS}".encode(),
    "title": f"Towns, spring; draft\n\n{CLEAN}".encode(),
    "padded title": f"Towns;;\nMade by:;Eva;\n;;\n{SEMICOLONS}".encode(),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n").encode(),
    "empty columns": "".join(f";{line};;\n" for line in SEMICOLONS.splitlines()).encode(),
    "spaces": CLEAN.replace("wav,", "wav\xa0 , ").replace('two"', 'two" ').replace("town", " town ").encode(),
    "short row": CLEAN.removesuffix(",\n").encode(),
    "repeated header": CLEAN.replace("b.wav", "path,town,note\nb.wav").encode(),
}


def saved(folder, data, name="table.csv"):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / name


@pytest.mark.parametrize("expect", [["path"], []])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(tmp_path, form, expect):
    table = read_table(saved(tmp_path, FORMS[form]), expect=expect)
    assert list(table.columns) == ["path", "town", "note"]
    assert table.to_numpy().tolist() == ROWS


def test_rows_know_their_lines(tmp_path):
    path = saved(tmp_path, gzip.compress(b'Title\n\na,b\n1,"x\ny"\n\n2,z\n'), "table.csv.gz")
    assert read_table(path).to_dict("index") == {4: {"a": "1", "b": "x\ny"}, 7: {"a": "2", "b": "z"}}


def test_lone_quotation_marks_in_a_tsv_are_text(tmp_path):
    path = saved(tmp_path, 'word\tphones\nanden\t"an$den\nsa\t"Nej," sa hon\nanden\t""an$den"\n')
    assert read_table(path)["phones"].tolist() == ['"an$den', '"Nej," sa hon', '""an$den"']


def test_one_column_may_hold_commas(tmp_path):
    assert read_table(saved(tmp_path, "path\na, b.wav\nc;d.wav\n"), expect=["path"])["path"].tolist() == [
        "a, b.wav",
        "c;d.wav",
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "is empty"),
        ("path,text\na.wav,one, two\n", "Line 2 .* has 3 cells"),
        ('path,text\na.wav,"one\nb.wav,two\nc.wav,"three" four\n', "Line 2 .* never closed"),
        ("path,town,town\na.wav,x,y\n", "two columns called 'town'"),
        ("path,town\na.wav,Москва\n".encode("cp1251"), "save it as UTF-8"),
        (b"RIFF\x24\x08\0\0WAVEfmt \x10\0\0\0", "not text"),
    ],
)
def test_what_cannot_be_read_right_is_refused(tmp_path, data, cause):
    with pytest.raises(IsoglossError, match=cause):
        read_table(saved(tmp_path, data), expect=["path"])


def test_a_workbook_reads_as_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (
        ["Corpus of 2025"],
        [],
        ["Path", "speaker", "start", "tone"],
        ["a.wav", 7, datetime.time(0, 1, 2, 500_000), 1.0],
        ["b.wav", "008", datetime.time(1, 2), None],
        ["c.wav", 9, 0.1 + 0.2, 2],
    ):
        sheet.append(row)
    sheet["B4"].number_format, sheet["C4"].number_format, sheet["C5"].number_format = "000", "mm:ss.0", "h:mm"
    sheet.merge_cells("D4:D5")
    book.save(tmp_path / "table.xlsx")
    table = read_table(tmp_path / "table.xlsx", expect=["path"])
    assert table["speaker"].tolist() == ["007", "008", "9"]
    assert table["tone"].tolist() == ["1", "1", "2"]
    assert list(map(parse_time, table["start"])) == [62.5, 62, 0.3]
    with pytest.raises(IsoglossError, match="no xlsx workbook"):
        read_table(saved(tmp_path, CLEAN, "other.xlsx"))


def test_our_own_tables_read_back_as_they_were(tmp_path):
    table = pd.DataFrame({"path": ["=cmd()", "-a.wav"], "label": ["@home", "'quoted"]})
    write_csv(tmp_path / "table.csv", table)
    assert read_table(tmp_path / "table.csv").to_dict("list") == table.to_dict("list")


CELLS = st.text('ab ,;\t"\n|é語=.1', max_size=6).map(tidy)


@given(
    st.lists(st.tuples(CELLS.filter(bool), CELLS, CELLS), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_a_csv_writer_saves_reads_back(tmp_path_factory, rows, delimiter, encoding):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("path", "x", "y"), *rows])
    assert list(read_table(path, expect=["path"]).itertuples(index=False, name=None)) == rows


@given(st.binary(max_size=40) | st.text('path,;"\t\n\r ', max_size=40))
def test_any_bytes_give_a_table_or_a_sentence(tmp_path_factory, data):
    try:
        table = read_table(saved(tmp_path_factory.getbasetemp(), data), expect=["path"])
    except IsoglossError as error:
        assert "table.csv" in str(error)  # noqa: PT017
    else:
        assert all(isinstance(cell, str) for cell in table.to_numpy().ravel())


def test_utf8_is_never_taken_for_anything_else(tmp_path):
    text = '<?xml encoding="latin-1"?> ʃɔ̃ː˥˩ 聲調 ²ˈandɛn'
    assert read_text(saved(tmp_path, text)) == text


def test_columns_match_in_any_case_and_a_missing_one_lists_the_others():
    assert find_column(["Path", "Birth Country"], "birth_country") == "Birth Country"
    with pytest.raises(IsoglossError, match=r"no column 'accent' in t\.csv: its columns are 'Path', 'Town'\."):
        require_column(["Path", "Town"], "accent", source="t.csv")


@pytest.mark.parametrize(
    ("cell", "mark", "seconds"),
    [
        ("62.5", None, 62.5),
        ("62,5", None, 62.5),
        ("1:02.5", None, 62.5),
        ("01:01:02,500", None, 3662.5),
        ("90:00", None, 5400),
        ("250 ms", None, 0.25),
        ("1.5s", None, 1.5),
        ("1E-3", None, 0.001),
        ("1,250", ",", 1.25),
        ("1,250", ".", 1250),
        ("1.250,5", ",", 1250.5),
        ("1 250.5", None, 1250.5),
        ("NA", None, None),
    ],
)
def test_times(cell, mark, seconds):
    assert parse_time(cell, mark) == seconds


@pytest.mark.parametrize("cell", ["-1", "1:75", "inf", "1e999", "1.2.3", "3 days", "2024-01-02", "1:02:03:04"])
def test_what_is_no_time_is_refused(cell):
    with pytest.raises(ValueError, match="not a time"):
        parse_time(cell)


def test_other_cells_settle_the_decimal_mark():
    assert decimal_mark(["1,250", "0,300"]) == ","
    assert decimal_mark(["1,250", "999.5"]) == "."
    assert decimal_mark(["1,250", "3"]) is None


@given(st.integers(0, 10**8), st.sampled_from(".,"))
def test_a_time_reads_the_same_in_every_notation(milliseconds, mark):
    minutes, rest = divmod(milliseconds, 60_000)
    seconds = f"{rest / 1000:06.3f}"
    for cell in (
        format_time(milliseconds / 1000),
        f"{minutes}:{seconds}",
        f"{minutes // 60}:{minutes % 60:02}:{seconds}",
    ):
        assert parse_time(cell.replace(".", mark), mark) == milliseconds / 1000


def test_channels():
    assert list(map(parse_channel, ["1", "2.0", "B", "Left", "mix", ""])) == [1, 2, 2, 1, None, None]
