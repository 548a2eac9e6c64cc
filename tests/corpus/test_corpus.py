"""Corpora in every layout. No audio is decoded here, so the recordings are empty files."""

import gzip
import json
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.corpus.corpus import Corpus
from isogloss.corpus.inputs import find_segments
from isogloss.corpus.paths import relative_outputs
from isogloss.runtime.errors import IsoglossError


def make(folder, *empty, **texts):
    """Create empty files, and files with text. In a keyword, `__` stands for a dot."""
    for name, text in {
        **dict.fromkeys(empty, ""),
        **{key.replace("__", "."): text for key, text in texts.items()},
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def facts(corpus, *fields):
    return [tuple(getattr(segment, field) for field in fields) for segment in corpus.segments]


def test_a_manifest_from_a_european_spreadsheet(tmp_path):
    decomposed = unicodedata.normalize("NFD", "ljud/Åsa.wav")
    text = "Inspelningar\n\nFile;SPEAKER;Start;End;Channel;Town\n"
    text += "ljud\\åsa.WAV; 007 ;1,5;1:02,5;B;no\n;;;;;\nC:\\x\\ljud\\b.wav;8;;;;NA\n"
    corpus = Corpus.read(make(tmp_path, decomposed, "ljud/b.wav", "b.wav", m__csv=text) / "m.csv")
    assert facts(corpus, "path", "start", "end", "channel", "speaker") == [
        (tmp_path / decomposed, 1.5, 62.5, 2, "007"),
        (tmp_path / "ljud/b.wav", 0, None, None, "8"),
    ]
    assert corpus.column("town").tolist() == ["no", "NA"]
    assert corpus.table["end"].tolist() == ["62.5", ""]


def test_two_windows_paths_never_become_one_file(tmp_path):
    corpus = Corpus.read(make(tmp_path, "a.wav", m__csv="path\nC:\\en\\a.wav\nC:\\de\\a.wav\n") / "m.csv")
    assert not any(segment.path.exists() for segment in corpus.segments)


def test_a_bad_row_is_skipped_with_its_reason_and_a_missing_file_keeps_its_row(tmp_path):
    corpus = Corpus.read(
        make(tmp_path, manifest__csv="path,start,x\na.wav,soon,1\n,2,1\nb.wav,2,1\nc.wav,x,2\n"), where="x=1"
    )
    assert facts(corpus, "name") == [("b.wav",)]
    assert corpus.skipped["reason"].tolist() == [
        "start on line 2: 'soon' is not a time such as 62.5 or 1:02.5",
        "line 3 has no path",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,town\na,b\n", "no column 'path' .* its columns are 'name', 'town'"),
        ("path,town\n", "no usable rows"),
        ("path,channel\na.wav,0\nb.wav,1\n", "count from 1"),
        ("path,start_ms,end_ms\na.wav,0,500\n", "must be seconds"),
    ],
)
def test_a_manifest_that_would_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(IsoglossError, match=cause):
        Corpus.read(make(tmp_path, manifest__csv=text))


@pytest.mark.parametrize("text", ["path;Onset;Offset\na;1,5;2\nb;;3\n", "path,begin,duration\na,1.5,0.5\nb,1,x\n"])
def test_other_ways_to_give_a_span(tmp_path, text):
    corpus = Corpus.read(make(tmp_path, manifest__csv=text))
    assert facts(corpus, "name", "start", "end") == [("a", 1.5, 2)]
    assert corpus.skipped["path"].tolist() == ["b"]


def test_a_dataframe_becomes_text():
    corpus = Corpus.read(pd.DataFrame({"Path": [Path("a.wav"), "b.wav"], "tone": [1, None], "end": [0.5, None]}))
    assert corpus.table.to_dict("list") == {"path": ["a.wav", "b.wav"], "tone": ["1", ""], "end": ["0.5", ""]}
    assert corpus.segments[0].path == Path.cwd() / "a.wav"


def test_where():
    corpus = Corpus.read(
        pd.DataFrame({"path": list("abcd"), "Town": ["Lund", "Ystad", "Bath, UK", ""], "n": [1, 2, 1, 1]})
    )
    for where, paths in [
        ("town=lund, Ystad", "ab"),
        (["town!=Lund", "n=1"], "cd"),
        ("town=Bath, UK", "c"),
        ("town=", "d"),
        ({"n": 1, "town": ["Lund", "Ystad"]}, "a"),
    ]:
        assert [segment.name for segment in corpus.where(where).segments] == list(paths)
    for where, cause in [
        ("town=Lund,Ystd", "No row has town 'Ystd'"),
        ("town", "COLUMN=A,B"),
        (["n=2", "town=Lund"], "every"),
    ]:
        with pytest.raises(IsoglossError, match=cause):
            corpus.where(where)


def test_folders_of_labels_and_speakers(tmp_path):
    make(
        tmp_path,
        "sv/eva/2.WAV",
        "sv/eva/day/1.flac",
        "nl/jan/1.mp3",
        "nl/jan/._1.mp3",
        "nl/notes.doc",
    )
    (tmp_path / "sv/eva/loop").symlink_to(tmp_path)
    corpus = Corpus.read(tmp_path)
    assert facts(corpus, "name", "speaker") == [
        ("nl/jan/1.mp3", "jan"),
        ("sv/eva/2.WAV", "eva"),
        ("sv/eva/day/1.flac", "eva"),
    ]
    assert corpus.column("Language").tolist() == ["nl", "sv", "sv"]


def test_a_text_file_is_a_transcript_and_a_bad_one_stops_nothing(tmp_path):
    corpus = Corpus.read(make(tmp_path, "a.wav", "b.wav", "c.wav", a__lab="god\ndag\n", b__txt="\0"))
    assert facts(corpus, "text") == [("god dag",), (None,), (None,)]


def test_folders_of_labels_alone_have_no_speakers(tmp_path):
    corpus = Corpus.read(make(tmp_path, "sv/1.wav", "nl/2.wav"))
    assert corpus.column("accent").tolist() == ["nl", "sv"]
    with pytest.raises(IsoglossError, match="no column 'speaker'"):
        corpus.column("speaker")


def test_a_sheet_of_speakers_is_joined(tmp_path, caplog):
    make(
        tmp_path,
        m__csv="path,speaker\na,007\nb,Eva\nc,Jo\n",
        s__csv="Sheet\nID;Town;Channel\n7;Lund;left\neva;Ystad;2\nbo;Eslöv;1\n",
    )
    corpus = Corpus.read(tmp_path / "m.csv", speakers=tmp_path / "s.csv")
    assert corpus.column("town").tolist() == ["Lund", "Ystad", ""]
    assert facts(corpus, "channel") == [(1,), (2,), (None,)]
    assert "'Jo'" in caplog.text


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("speaker,age\neva,30\neva,31\n", "Line 3 .* lists 'eva' again"),
        ("speaker,age\nbo,30\n", "No speaker of the corpus"),
        ("speaker,town\neva,Ystad\n", "the town 'Lund', and the sheet of speakers 'Ystad'"),
    ],
)
def test_a_sheet_that_contradicts_is_refused(tmp_path, sheet, cause):
    make(tmp_path, m__csv="path,speaker,town\na,eva,Lund\n", s__csv=sheet)
    with pytest.raises(IsoglossError, match=cause):
        Corpus.read(tmp_path / "m.csv", speakers=tmp_path / "s.csv")


def test_common_voice(tmp_path):
    for code in ("de", "nl"):
        text = f'client_id\tpath\tsentence\tlocale\nc{code}\t1.mp3\t"Ja\t{code}\nc{code}\t2.mp3\tNee"\t{code}\n'
        make(tmp_path / "cv" / code, "clips/1.mp3", "clips/2.mp3", validated__tsv=text, dev__tsv=text)
    release = Corpus.read(tmp_path)
    assert release.column("language").tolist() == ["de", "de", "nl", "nl"]
    for corpus in (release.take([2, 3]), Corpus.read(tmp_path / "cv/nl"), Corpus.read(tmp_path / "cv/nl/dev.tsv")):
        assert facts(corpus, "path", "speaker", "text") == [
            (tmp_path / "cv/nl/clips/1.mp3", "cnl", '"Ja'),
            (tmp_path / "cv/nl/clips/2.mp3", "cnl", 'Nee"'),
        ]


def test_kaldi(tmp_path):
    folder = make(
        make(tmp_path, "audio/a b.sph") / "data/train",
        wav__scp="rec audio/a b.sph\n",
        segments="u1 rec 0.5 2\nu2 rec 3 -1 1\n",
        utt2spk="u1 s1\nu2 s2\n",
        spk2utt="s1 u1\ns2 u2\n",
        utt2lang="u1 sv\nu2 nl\n",
        spk2gender="s1 f\n",
        text="u1 god  dag\nu2\n",
    )
    corpus = Corpus.read(folder)
    assert facts(corpus, "path", "start", "end", "channel", "speaker", "text") == [
        (tmp_path / "audio/a b.sph", 0.5, 2, None, "s1", "god  dag"),
        (tmp_path / "audio/a b.sph", 3, None, 2, "s2", None),
    ]
    assert corpus.table[["language", "gender"]].to_numpy().tolist() == [["sv", "f"], ["nl", ""]]


def test_kaldi_utterance_ids_are_not_speakers(tmp_path):
    assert not Corpus.read(make(tmp_path, wav__scp="a a.wav\nb b.wav\n", utt2spk="a a\nb b\n")).has("speaker")


def test_kaldi_commands_are_refused_and_not_run(tmp_path):
    with pytest.raises(IsoglossError, match="runs no command"):
        Corpus.read(make(tmp_path, wav__scp=f"a touch {tmp_path}/ran |\n"))
    assert not (tmp_path / "ran").exists()


RECORDING = {"id": "r", "sources": [{"type": "file", "channels": [0, 1], "source": "a.wav"}], "duration": 9}
SUPERVISION = {
    "id": "s",
    "recording_id": "r",
    "start": 1,
    "duration": 2.5,
    "channel": 1,
    "speaker": "007",
    "custom": {"age": 30},
}


def test_lhotse(tmp_path):
    for kind, record in (("recordings", RECORDING), ("supervisions", SUPERVISION)):
        (tmp_path / f"x_{kind}_dev.jsonl.gz").write_bytes(gzip.compress(json.dumps(record).encode()))
    cut = {"id": "c", "start": 4, "duration": 5, "channel": 1, "recording": RECORDING, "supervisions": [SUPERVISION]}
    make(tmp_path, "a.wav", cuts__jsonl=json.dumps(cut) + "\n" + json.dumps(cut | {"supervisions": []}))
    fields = ("path", "start", "end", "channel", "speaker")
    for source in (tmp_path, tmp_path / "x_recordings_dev.jsonl.gz"):
        assert facts(Corpus.read(source), *fields) == [(tmp_path / "a.wav", 1, 3.5, 2, "007")]
    cuts = Corpus.read(tmp_path / "cuts.jsonl")
    assert facts(cuts, *fields[1:]) == [(5, 7.5, 2, "007"), (4, 9, 2, None)]
    assert cuts.column("age").tolist() == ["30", ""]


@pytest.mark.parametrize("kind", ["command", "url"])
def test_lhotse_reads_only_files(tmp_path, kind):
    record = RECORDING | {"sources": [{"type": kind, "channels": [0], "source": "x"}]}
    with pytest.raises(IsoglossError, match="only plain files"):
        Corpus.read(make(tmp_path, recordings__jsonl=json.dumps(record)))


KEYS = st.sampled_from(["id", "sources", "recording", "supervisions", "start", "duration", "channel", "custom"])
VALUES = st.sampled_from([None, 1, -1, "x", [], [0], {}, RECORDING, RECORDING["sources"], [SUPERVISION]])
KALDI_LINES = st.lists(
    st.lists(st.sampled_from(["a", "b", "1", "2.5", "-1", "|", "\t"]), max_size=5).map(" ".join), max_size=3
)


@given(st.dictionaries(KEYS, VALUES), KALDI_LINES, KALDI_LINES)
def test_odd_lhotse_and_kaldi_files_give_rows_or_a_sentence(tmp_path_factory, record, segments, speakers):
    folder = tmp_path_factory.getbasetemp() / "odd"
    make(
        folder,
        cuts__jsonl=json.dumps(record),
        wav__scp="a a.wav",
        segments="\n".join(segments),
        utt2spk="\n".join(speakers),
    )
    for source in (folder, folder / "cuts.jsonl"):
        try:
            corpus = Corpus.read(source)
        except IsoglossError:
            continue
        assert all(segment.name == "a.wav" and segment.start >= 0 for segment in corpus.segments)


def test_outputs_mirror_the_names_and_do_not_collide():
    names = ["en/a.wav", "en/a.flac", "../x/one/b.wav", "/data/x/two/b.wav"]
    outputs = relative_outputs({Path("/data/c") / name: name for name in names}, ".TextGrid")
    assert list(map(str, outputs.values())) == ["en/a.TextGrid", "en/a-2.TextGrid", "one/b.TextGrid", "two/b.TextGrid"]


@given(
    st.sets(
        st.lists(st.sampled_from(["..", ".", "/", "\\", "C:", "a", "A", "-2", ".wav"]), min_size=1, max_size=6).map(
            "".join
        ),
        min_size=1,
    )
)
def test_no_name_steers_an_output_outside_its_folder(names):
    outputs = relative_outputs({Path("/data/c") / name: name for name in names}, ".x").values()
    assert all(not path.is_absolute() and ".." not in path.parts for path in outputs)
    assert len({str(path).casefold() for path in outputs}) == len(outputs)


def test_no_output_replaces_an_input(tmp_path):
    corpus = Corpus.read(make(tmp_path, "a.wav", "old.csv", m__csv="path\na.wav\ngone.wav\n") / "m.csv")
    (tmp_path / "link.csv").symlink_to("m.csv")
    corpus.protect(tmp_path / "old.csv", tmp_path / "new.csv")
    for name in ("m.csv", "link.csv", "a.wav"):
        with pytest.raises(IsoglossError, match="would be overwritten"):
            corpus.protect(tmp_path / name)


def test_every_input_of_identify_gets_a_segment(tmp_path, monkeypatch):
    monkeypatch.chdir(
        make(tmp_path, "d/z.mp3", "d/sub/a.wav", "d/notes.txt", "none/x.txt", m__csv="path,end\nq.wav,2\nr.wav,?\n")
    )
    segments = find_segments(["gone.wav", "d", "m.csv", "none", "gone.csv"])
    assert [segment.name for segment in segments] == [
        "gone.wav",
        "d/sub/a.wav",
        "d/z.mp3",
        "q.wav",
        "r.wav",
        "none",
        "gone.csv",
    ]
    assert [bool(segment.fault) for segment in segments] == [False] * 4 + [True] * 3
