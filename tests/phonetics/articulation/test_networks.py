import numpy as np
import pytest

from isogloss.phonetics import chart
from isogloss.phonetics.articulation.featureset import FeatureSet
from isogloss.phonetics.articulation.overlap import OverlapTopology
from isogloss.phonetics.articulation.rules import read_rules
from isogloss.phonetics.articulation.sketch import sketch
from isogloss.runtime.errors import IsoglossError

TABLE = FeatureSet.read("gestures")
PHONES = ("sil", "t", "p", "d", "ɛ", "n")


def vowel_states(onset, rules=()):
    vowel = sketch([onset, "ɛ", "n"], TABLE, rules)[2]
    return {state.letter: " ".join(state.values) for state in vowel.states}


def vowel_emissions(topology, onset):
    left, vowel, right = (topology.units_of[PHONES.index(phone)][-1] for phone in (onset, "ɛ", "n"))
    return set(topology.network(vowel, (left,), (right,)).states[:, 0])


@pytest.fixture
def rules(tmp_path):
    def read(*lines):
        (tmp_path / "rules.csv").write_text("\n".join(["rule,phone,side,neighbour,feature,than", *lines]), "utf-8")
        return read_rules(tmp_path / "rules.csv", TABLE.features)

    return read


def test_the_vowel_of_ten_has_the_states_a_to_g():
    assert vowel_states("t") == {
        "A": "0 L(1) 9 1 L(2)",
        "B": "0 L(1) 9 1 1",
        "C": "0 0 9 1 L(2)",
        "D": "0 0 9 1 1",
        "E": "0 R(1) 9 1 1",
        "F": "0 0 9 R(2) 1",
        "G": "0 R(1) 9 R(2) 1",
    }
    arcs = {"ABCDEFG"[a] + "ABCDEFG"[b] for a, b in sketch(["t", "ɛ", "n"], TABLE)[2].arcs}
    assert arcs == {"AB", "AC", "AD", "BD", "CD", "DE", "DF", "DG", "EG", "FG"}


def test_ten_pen_and_den_share_d_to_g():
    ten, pen, den = (set(vowel_states(onset).values()) for onset in "tpd")
    assert ten & pen & den == {vowel_states("t")[letter] for letter in "DEFG"}
    assert ten - pen - den == {vowel_states("t")["A"]}
    assert pen - ten - den == {vowel_states("p")[letter] for letter in "AB"}
    topology = OverlapTopology.create(PHONES, TABLE)
    emissions = [vowel_emissions(topology, onset) for onset in "tpd"]
    assert (len(set.intersection(*emissions)), len(set.union(*emissions))) == (4, 9)


@pytest.mark.parametrize(
    ("rule", "removed"), [("shorter,ɛ,left,t,tongue_tip,glottis", "B"), ("never,vowels,left,t,*,", "ABC")]
)
def test_rules_remove_states_only_in_their_context(rules, rule, removed):
    kept = [values for letter, values in vowel_states("t").items() if letter not in removed]
    assert list(vowel_states("t", rules(rule)).values()) == kept
    assert vowel_states("d", rules(rule)) == vowel_states("d")


def test_zero_never_spreads():
    for unit in sketch(["s", "p", "ɹ", "aɪ", "t", "ʃ", "u", "ŋ"], TABLE):
        assert not any("(0)" in value for state in unit.states for value in state.values)


def test_a_rare_bundle_backs_off_to_the_commonest_within_it():
    bundles = OverlapTopology.create(PHONES, TABLE).bundles
    vowel, release, tip, glottis = 7, 2, 0b00010, 0b10000
    numbers, frames = bundles.numbers[0, vowel, release], np.ones(len(bundles), int)
    frames[numbers[[tip | glottis, glottis]]] = 0, 5
    assert bundles.backed_off(frames)[0, vowel, release, tip | glottis] == glottis
    frames[numbers[[tip, glottis]]] = 0
    assert bundles.backed_off(frames)[0, vowel, release, tip | glottis] == 0


def test_the_paths_through_a_network_have_probabilities_that_sum_to_one():
    network = OverlapTopology.create(PHONES, TABLE).network(7, (2,), (8,))
    reach = np.bincount(network.entries[:, 1].astype(int), np.exp(network.entries[:, 2]), len(network.states))
    for source, target, weight in sorted(network.arcs.tolist()):
        reach[int(target)] += (source != target) * reach[int(source)] * np.exp(weight)
    assert reach[network.exits[:, 1].astype(int)] @ np.exp(network.exits[:, 2]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("phone", "parts"), [("kʰ", "closure release"), ("tʃ", "closure frication"), ("aɪ", "start end"), ("aː", "")]
)
def test_phones_split_into_stationary_units(phone, parts):
    assert " ".join(unit.part for unit in TABLE.units_of(phone)) == parts


def test_the_dutch_inventories_differ_in_their_long_mid_vowels():
    assert [len(FeatureSet.read(name).units_of("eː")) for name in ("gestures", "gestures-dutch")] == [1, 2]


def test_the_shipped_table_agrees_with_the_chart():
    for letter, consonant in chart.CONSONANTS.items():
        *_, velum, glottis = TABLE.units_of(letter)[0].values
        assert (velum == 2, glottis in (1, 4)) == (consonant.manner == "nasal", consonant.voiced), letter


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b,,x", "row 3, column 'lips': 'x' is not a whole number"),
        ("b,,", "row 3, column 'lips'"),
        ("b,,-1", "row 3, column 'lips'"),
        ("AA,,1", "row 3, column 'phone'"),
        ("a,,1", "row 3, column 'phone': 'a' already has a row"),
        ("b,burst,1", "row 3, column 'part'"),
        ("b,release,1", "must follow its closure"),
    ],
)
def test_a_bad_table_is_refused_with_its_row_and_column(tmp_path, row, message):
    (tmp_path / "table.csv").write_text(f"phone,part,lips\na,,0\n{row}\n")
    with pytest.raises(IsoglossError, match=message):
        FeatureSet.read(tmp_path / "table.csv")


def test_columns_of_remarks_are_no_features(tmp_path):
    (tmp_path / "table.csv").write_text("phone,Example,lips,Remarks\na,father,0,\nb,bee,1,checked\nsil,,0,\n")
    assert FeatureSet.read(tmp_path / "table.csv").features == ("lips",)


def test_a_bad_rule_is_refused_with_its_row_and_column(rules):
    with pytest.raises(IsoglossError, match="row 2, column 'feature': 'tongue' is not one of 'lips'"):
        rules("never,a,left,t,tongue,")
