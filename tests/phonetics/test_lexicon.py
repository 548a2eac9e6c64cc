import gzip

import pytest

from isogloss.phonetics.lexicon import Lexicon
from isogloss.runtime.errors import IsoglossError


@pytest.fixture
def lexicon(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "lexicon.txt").write_bytes(text.encode(encoding))
        return Lexicon.read(tmp_path / "lexicon.txt")

    return read


def described(variants):
    return [(" ".join(v.phones), v.syllables, v.stressed_syllable, v.accent, v.pos) for v in variants]


def test_cmudict_keeps_variants_and_stress(lexicon):
    words = lexicon(";;; notes\nRECORD  R AH0 K AO1 R D\nRECORD(1)  R EH1 K ER0 D # noun\nO'ER  AO1 R\n")
    assert described(words.lookup("Record")) == [("ɹ ə k ɔ ɹ d", 2, 2, None, None), ("ɹ ɛ k ɚ d", 2, 1, None, None)]
    assert words.lookup("o’er")
    assert not words.lookup("absent")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_mfa_probabilities_and_tones_are_not_phones(lexicon, encoding):
    words = lexicon("<unk>\tspn\r\nchai\t0.99\t0.1\t1.0\t1.0\ttʃ aj˥˩\r\n", encoding)
    assert words.lookup("chai")[0].phones == ("tʃ", "aj")
    assert not words.lookup("<unk>")


def test_nst(lexicon):
    fields = ["bönor", "NN", *[""] * 9, '""b2:$nUr', "", "", "", '"b2:n`', *[""] * 35]
    words = lexicon(";".join(fields), "latin-1")
    assert described(words.lookup("bönor")) == [("b øː n ʊ r", 2, 1, 2, "NN"), ("b øː ɳ", 1, 1, 1, "NN")]


def test_braxen_marks_accent_2_with_one_double_quote(lexicon):
    lines = [["anden", '"a n . d ex n', "NN UTR"], ["anden", "'a n . d ex n", "NN UTR"]]
    words = lexicon("\n".join("\t".join(line + ["-"] * 24) for line in lines))
    assert described(words.lookup("anden")) == [("a n d ə n", 2, 1, 2, "NN"), ("a n d ə n", 2, 1, 1, "NN")]


def test_unmarked_accent_is_1_in_ipa_dict_but_unknown_in_wikipron(lexicon):
    assert [v.accent for v in lexicon("anden\t/²'anːdɛn/, /'anːdɛn/\n").lookup("anden")] == [2, 1]
    assert [v.accent for v in lexicon("anden\t² a n d ɛ n\nanden\ta n d ɛ n\n").lookup("anden")] == [2, None]
    assert lexicon("ijs\t/'ɛis/\n").lookup("ijs")[0].accent is None


@pytest.mark.parametrize("separator", "\t,;")
def test_a_tables_columns_overrule_its_phones(lexicon, separator):
    words = lexicon("Word|Tone|Stress|POS|Phones\nnan|2|1|NOUN|abɛ\n".replace("|", separator))
    assert described(words.lookup("nan")) == [("a b ɛ", 2, 1, 2, "NOUN")]


@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
def test_two_columns_need_no_header(lexicon, separator):
    assert lexicon(f"nan{separator}n a n\n").lookup("nan")[0].phones == ("n", "a", "n")
    with pytest.raises(IsoglossError, match="phones before the word"):
        lexicon("n a n\tnan\n")


def test_gzip(tmp_path):
    (tmp_path / "words.tsv.gz").write_bytes(gzip.compress("huis\tɦ œ y̯ s\n".encode()))
    assert Lexicon.read(tmp_path / "words.tsv.gz").lookup("huis")[0].phones == ("ɦ", "œy", "s")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no entries"), ("cat\ndog\n", "line 1, it has no pron"), ("cat\tk { t\n", "'{' is not IPA")],
)
def test_other_files_are_refused(lexicon, text, message):
    with pytest.raises(IsoglossError, match=message):
        lexicon(text)


def test_a_bad_entry_is_named_when_it_is_needed(lexicon, caplog):
    words = lexicon("a\ta\n" * 5 + "cat\tk { t\n")
    assert not words.lookup("cat")
    assert "Line 6" in caplog.text


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("nst-excerpt.pron", "NST"),
        ("braxen-excerpt.tsv", "Braxen"),
        ("ipa-dict-sv.txt", "ipa-dict"),
        ("wikipron-swe_latn_broad.tsv", "word and phones"),
        ("sv-accents.tsv", "table"),
    ],
)
def test_real_lexicons(data, name, kind):
    words = Lexicon.read(data / "lexicons" / name)
    assert words.format == kind
    assert all(words.lookup(word) for word in list(words)[:: len(words) // 300])
