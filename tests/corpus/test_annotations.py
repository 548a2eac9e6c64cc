"""TextGrids, ELAN files, and the corpora that they make."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pympi.Elan import Eaf

from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.corpus import Corpus
from isogloss.corpus.elan import read_elan
from isogloss.corpus.textgrid import read_textgrid, write_textgrid
from isogloss.corpus.tiers import subtract
from isogloss.runtime.errors import IsoglossError
from tests.elan import write_elan


def tier(name, *intervals, **fields):
    return Tier(name, tuple(Interval(*interval) for interval in intervals), **fields)


def labelled(annotation):
    return [(tier.name, [interval for interval in tier.intervals if interval.text]) for tier in annotation.tiers]


def turns(corpus):
    return [(segment.speaker, segment.start, segment.end, segment.text) for segment in corpus.segments]


def values_in(path):
    """A TextGrid's strings and numbers in order, by the rule in Praat's manual: all else is comment."""
    data = path.read_bytes()
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig").replace("\r\n", "\n")
    tokens = re.findall(r'"((?:[^"]|"")*)"|(?<!\S)(-?\d[\d.e+-]*)(?!\S)', text)
    return [float(number) if number else string.replace('""', '"') for string, number in tokens][5:]


def test_real_textgrids_hold_what_their_text_says_and_survive_writing(data, tmp_path):
    paths = [path for path in (data / "textgrids").rglob("*") if path.suffix.lower() == ".textgrid"]
    assert len(paths) == 23
    for path in paths:
        annotation, values = read_textgrid(path), iter(values_in(path))
        for found in annotation.tiers:
            kind, name, _, _, count = (next(values) for _ in range(5))
            expected = [[next(values) for _ in range(2 if kind == "TextTier" else 3)] for _ in range(int(count))]
            assert (found.name, found.is_points) == (name, kind == "TextTier")
            assert [list(interval[found.is_points :]) for interval in found.intervals] == expected, path
        assert next(values, None) is None
        write_textgrid(tmp_path / "copy.TextGrid", annotation)
        for (_, copied), (_, original) in zip(
            labelled(read_textgrid(tmp_path / "copy.TextGrid")), labelled(annotation), strict=True
        ):
            assert copied == [
                (pytest.approx(start, abs=1e-6), pytest.approx(end, abs=1e-6), text) for start, end, text in original
            ]


@given(
    st.lists(
        st.tuples(st.integers(0, 500), st.integers(1, 500), st.text('aʃ調"\n <&!=1\\', min_size=1, max_size=8)),
        max_size=5,
    )
)
def test_any_label_stays_text(tmp_path_factory, steps):
    intervals, time = [], 0
    for gap, length, text in steps:
        intervals.append(((time + gap) / 1000, (time + gap + length) / 1000, text))
        time += gap + length
    annotation = Annotation((tier('a "b"', *intervals),), 6.0)
    for suffix, write, read in ((".TextGrid", write_textgrid, read_textgrid), (".eaf", write_elan, read_elan)):
        path = tmp_path_factory.getbasetemp() / f"labels{suffix}"
        write(path, annotation)
        assert labelled(read(path)) == labelled(annotation)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_textgrid_saved_by_an_editor(tmp_path, encoding):
    path = tmp_path / "a.TextGrid"
    write_textgrid(path, Annotation((tier("ord", (-0.3, 1, "på’n")), tier("H", (0.5, 0.5, "*"), is_points=True)), 2.0))
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert labelled(read_textgrid(path)) == [("ord", [(-0.3, 1, "på’n")]), ("H", [(0.5, 0.5, "*")])]


@pytest.mark.parametrize(
    ("name", "write", "read"), [("a.TextGrid", write_textgrid, read_textgrid), ("a.eaf", write_elan, read_elan)]
)
def test_a_damaged_annotation_is_one_sentence(tmp_path, name, write, read):
    write(tmp_path / name, Annotation((tier("a", (0, 1, "x"), (1, 2, "y")),), 2.0))
    for text in ((tmp_path / name).read_text()[:-90], "hello"):
        (tmp_path / name).write_text(text)
        with pytest.raises(IsoglossError, match=rf"{name} is [^\n]*$"):
            read(tmp_path / name)


def test_elan_offsets_and_dependent_tiers(tmp_path):
    document = Eaf()
    document.add_linked_file("file:///C:/My%20tapes/a%20b.wav", mimetype="audio/x-wav", time_origin=2000)
    document.add_annotation("default", 500, 1500, "hej")
    document.add_linguistic_type("gloss", "Symbolic_Association", timealignable=False)
    document.add_tier("english", "gloss", parent="default")
    document.add_ref_annotation("english", "default", 600, "hello")
    document.to_file(tmp_path / "other name.eaf")
    assert labelled(read_elan(tmp_path / "other name.eaf")) == [
        ("default", [(2.5, 3.5, "hej")]),
        ("english", [(2.5, 3.5, "hello")]),
    ]
    (tmp_path / "a b.wav").touch()
    assert turns(Corpus.read(tmp_path)) == [(None, 2.5, 3.5, "hej")]


INFORMANT = tier("Informant", (1, 3, "one"), (4, 8, "two"), (9, 9.5, "three"))
INTERVIEWER = tier("Interviewer", (0, 1, "well?"), (5, 6, "mm"), (8.9, 9.4, "so"))
NOTES = tier("Story", (0, 10, "about school"))
CLEAR = [(1, 3, "one"), (4, 5, None), (6, 8, None)]


def interviews(folder, count, tiers, write=write_elan, suffix=".eaf"):
    for number in range(count):
        (folder / f"p{number:02}.wav").touch()
        write(folder / f"p{number:02}{suffix}", Annotation(tiers(f"p{number:02}"), 10.0))
    rows = "".join(f"P{number:02};{'Lund' if number % 2 else 'Ystad'}\n" for number in range(count))
    (folder / "sheet.csv").write_text(f"Speaker;Town\n{rows}")
    return folder / "sheet.csv"


def test_sixty_interviews_lose_the_interviewer_and_the_overlaps(tmp_path):
    sheet = interviews(
        tmp_path,
        60,
        lambda name: (replace(INTERVIEWER, participant="Eva"), replace(INFORMANT, participant=name), NOTES),
    )
    for choice in ("informant", None):
        corpus = Corpus.read(tmp_path, speakers=sheet, tier=choice)
        assert turns(corpus) == [(f"P{number:02}", *turn) for number in range(60) for turn in CLEAR]
        assert corpus.column("town").value_counts().to_dict() == {"Ystad": 90, "Lund": 90}
        assert corpus.skipped[["start", "end"]][:2].to_numpy().tolist() == [["5", "6"], ["9", "9.5"]]


def test_a_role_is_not_a_speaker(tmp_path):
    sheet = interviews(tmp_path, 2, lambda _: (INTERVIEWER, INFORMANT), write_textgrid, ".TextGrid")
    assert not Corpus.read(tmp_path, tier="Informant").has("speaker")
    assert turns(Corpus.read(tmp_path, tier="Informant", speakers=sheet))[3:] == [("P01", *turn) for turn in CLEAR]


def test_tiers_named_after_speakers(tmp_path):
    interviews(tmp_path, 2, lambda name: (INTERVIEWER, replace(INFORMANT, name=name)))
    for choice in ("!Interviewer", "p*", "p00, p01"):
        assert turns(Corpus.read(tmp_path, tier=choice)) == [(name, *turn) for name in ("p00", "p01") for turn in CLEAR]


def test_the_user_must_say_whose_turns_count(tmp_path):
    interviews(tmp_path, 1, lambda _: (INTERVIEWER, INFORMANT))
    with pytest.raises(IsoglossError, match="'Interviewer', 'Informant': say whose turns count"):
        Corpus.read(tmp_path)
    with pytest.raises(IsoglossError, match="No annotation has the tier 'Guest'"):
        Corpus.read(tmp_path, tier="Guest")
    assert turns(Corpus.read(tmp_path, tier="none")) == [(None, 0, None, None)]
    assert turns(Corpus.read(tmp_path, every_turn=True))[2:4] == [
        ("Informant", 4, 8, "two"),
        ("Interviewer", 5, 6, "mm"),
    ]


def test_an_alignment_is_not_a_list_of_turns(tmp_path):
    interviews(
        tmp_path, 1, lambda _: (tier("words", (1, 2, "a")), tier("phones", (1, 2, "ə"))), write_textgrid, ".TextGrid"
    )
    assert turns(Corpus.read(tmp_path)) == [(None, 0, None, None)]
    assert turns(Corpus.read(tmp_path, tier="words")) == [(None, 1, 2, "a")]


def test_recordings_without_a_readable_annotation_are_skipped_with_a_reason(tmp_path):
    interviews(tmp_path, 3, lambda _: (INFORMANT,))
    (tmp_path / "p00.mp4").touch()
    (tmp_path / "p01.eaf").unlink()
    (tmp_path / "p02.eaf").write_text("<")
    corpus = Corpus.read(tmp_path, tier="Informant")
    assert set(corpus.column("path")) == {"p00.wav"}
    for reason, cause in zip(
        corpus.skipped["reason"], ("read with p00.wav", "no TextGrid or ELAN", "damaged"), strict=True
    ):
        assert cause in reason


def test_a_manifest_keeps_its_columns_and_speakers_on_the_turns(tmp_path):
    interviews(tmp_path, 1, lambda _: (INTERVIEWER, INFORMANT))
    (tmp_path / "m.csv").write_text("path,speaker,town\np00.wav,eva,Lund\n")
    corpus = Corpus.read(tmp_path / "m.csv", tier="Informant")
    assert turns(corpus) == [("eva", *turn) for turn in CLEAR]
    assert set(corpus.column("town")) == {"Lund"}


@given(st.sets(st.integers(0, 19)), st.integers(0, 10), st.integers(11, 20))
def test_subtracting_spans_is_subtracting_sets(taken, start, end):
    left = subtract((start, end), [(at, at + 1) for at in sorted(taken)])
    assert [at for first, last in left for at in range(first, last)] == sorted(set(range(start, end)) - taken)
