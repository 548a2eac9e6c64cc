import pytest
from typer.testing import CliRunner

import isogloss
from isogloss.cli.app import app
from isogloss.corpus import decoding
from isogloss.corpus.annotation import Annotation, Interval, Tier
from isogloss.corpus.segment import Segment
from isogloss.corpus.textgrid import write_textgrid
from isogloss.corpus.wav import write_wav
from isogloss.phonetics.tokens.selection import HOMOGRAPH, NO_TONE, NOT_IN_LEXICON
from isogloss.runtime.errors import IsoglossError
from tests.elan import write_elan
from tests.voices import sound, vowel

LEXICON = """word,tone,pos,phones
bulle,2,NOUN,ˈbɵlːɛ
buller,1,NOUN,ˈbɵlːɛr
anden,1,NOUN,ˈandɛn
anden,2,NOUN,ˈandɛn
banan,1,NOUN,baˈnɑːn
tala,2,VERB,ˈtɑːla
bil,1,NOUN,ˈbiːl
kaffe,,NOUN,ˈkafːɛ
"""
WORDS = ["Bulle,", "anden", "tala", "bil", "kaffe", "okänd", "banan", "", "", "buller"]


def tier(name, labels, **options):
    intervals = (Interval(index * 0.3, (index + 1) * 0.3, text) for index, text in enumerate(labels) if text)
    return Tier(name, tuple(intervals), **options)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write_wav(f"audio/{name}.wav", sound(vowel([100, 200], 3)))
        write_textgrid(f"grids/{name}.TextGrid", Annotation((tier("words", WORDS), tier("accent", "HL")), 3))
    (tmp_path / "lexicon.csv").write_text(LEXICON)
    (tmp_path / "corpus.csv").write_text("path,speaker,tone\naudio/a.wav,Anna,calm\naudio/b.wav,Bo,cross\n")
    (tmp_path / "speakers.csv").write_text("speaker,region\nAnna,Stockholm\nBo,Lund\n")
    return tmp_path


def nouns(**options):
    return isogloss.tokens("corpus.csv", **{"lexicon": "lexicon.csv", "alignments": "grids", "pos": "noun"} | options)


def test_words_are_chosen_and_the_others_accounted_for(folder):
    found = nouns(syllables=2, stress=1, speakers="speakers.csv", where="region=Stockholm")
    assert found.table[["start", "end", "text", "tone", "place", "region", "utterance_tone"]].to_numpy().tolist() == [
        ["0", "0.3", "bulle", "2", "initial", "Stockholm", "calm"],
        ["2.7", "3", "buller", "1", "only", "Stockholm", "calm"],
    ]
    assert found.left_out.set_index("text")["reason"].to_dict() == {
        "anden": HOMOGRAPH,
        "tala": "has another part of speech",
        "bil": "has another number of syllables",
        "kaffe": NO_TONE,
        "okänd": NOT_IN_LEXICON,
        "banan": "has another stress",
    }


def test_the_manifest_reads_back_from_elsewhere_and_clips_hold_the_tokens(folder):
    nouns(syllables=2, output="out/tokens.csv", clips="out/clips")
    corpus = isogloss.Corpus.read(folder / "out" / "tokens.csv")
    assert len(corpus) == len(set(corpus.column("clip"))) == 6
    clip = decoding.load(Segment(folder / "out" / corpus.column("clip")[1], "clip"))
    assert clip.samples == pytest.approx(decoding.load(corpus.segments[1]).samples)


def test_a_labelled_tier_needs_no_lexicon(folder):
    table = isogloss.tokens("corpus.csv", tier="accent", alignments="grids", where="speaker=Bo").table
    assert table[["speaker", "text", "tone"]].to_numpy().tolist() == [["Bo", "Bulle,", "H"], ["Bo", "anden", "L"]]


def test_elan_tiers_name_their_speakers(folder):
    tiers = tier("tone@1", "HL", participant="Anna"), tier("tone@2", ["", "", "M"], participant="Bo")
    write_elan("audio/a.eaf", Annotation(tiers, 3))
    found = isogloss.tokens("audio", tier="tone", speakers="speakers.csv", where="region=Lund")
    assert found.table[["start", "speaker", "tone"]].to_numpy().tolist() == [["0.6", "Bo", "M"]]
    assert list(found.failed["reason"]) == ["has no TextGrid or ELAN file beside it"]


def test_each_speaker_gets_the_words_of_their_own_tier(folder):
    grid = Annotation((tier("Anna - words", ["bulle"]), tier("Bo - words", ["", "buller"])), 3)
    for name in "ab":
        write_textgrid(f"audio/{name}.TextGrid", grid)
    assert nouns(alignments=None).table[["speaker", "text"]].to_numpy().tolist() == [
        ["Anna", "bulle"],
        ["Bo", "buller"],
    ]


def test_recordings_of_one_name_never_share_an_annotation(folder):
    write_wav("other/a.wav", sound(vowel([100, 200], 3)))
    (folder / "corpus.csv").write_text("path\naudio/a.wav\nother/a.wav\n")
    assert len(nouns().failed) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pos": "NN"}, "their tags are .*NOUN"),
        ({"lexicon": None}, "give one with --lexicon"),
        ({"alignments": "nowhere"}, "no folder nowhere"),
        ({"output": "corpus.csv"}, "would be overwritten"),
        ({"output": "lexicon.csv"}, "would be overwritten"),
        ({"output": "grids/a.TextGrid"}, "would be overwritten"),
    ],
)
def test_mistakes_are_refused(folder, options, message):
    with pytest.raises(IsoglossError, match=message):
        nouns(**options)


def test_the_command_counts_and_reports_a_failed_row(folder):
    (folder / "grids" / "b.TextGrid").write_text("not a TextGrid")
    command = ["tokens", "corpus.csv", "--lexicon", "lexicon.csv", "--alignments", "grids", "-o", "t.csv"]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 1
    assert "Tokens: 5" in result.output
    assert f"1  {HOMOGRAPH}" in result.output
    assert "b.TextGrid" in (folder / "t-left-out.csv").read_text()
    assert CliRunner().invoke(app, [*command, "--syllables", "7"]).exit_code == 2


def test_the_aligner_times_the_words_of_a_transcript(data):
    corpus = isogloss.Corpus.read(data / "corpora" / "commonvoice", where="path=sv/18741936.opus")
    found = isogloss.tokens(corpus, lexicon=data / "lexicons" / "sv-accents.tsv", pos="NOUN", jobs=1)
    token = found.table.set_index("text").loc["kompis"]
    assert (token["tone"], token["position"], token["place"]) == ("1", "4", "final")
    assert (float(token["start"]), float(token["end"])) == pytest.approx((2.2, 2.7), abs=0.2)
