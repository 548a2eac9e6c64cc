import numpy as np
import pytest

import isogloss
from isogloss.features.contour import UNVOICED
from isogloss.study.analyses.activation_map import draw_map
from tests.voices import silence, vowel, write_tokens

EARLY = {"1": [0, 4, 0, 0, 0, 0, 0], "2": [0, -4, 0, 0, 0, 0, 0]}
LATE = {tone: shape[::-1] for tone, shape in EARLY.items()}


def evaluate(table, **options):
    return isogloss.evaluate(table, "tone", jobs=1, permutations=0, **options)


@pytest.fixture(scope="module")
def early(tmp_path_factory):
    planted = [
        ("flipped", "1", vowel(110 * 2 ** (np.array(EARLY["2"]) / 12), 0.22)),
        ("flattened", "2", vowel([110, 110], 0.22)),
        ("noise", "1", np.random.default_rng(0).normal(0, 0.1, 4000)),
    ]
    table = write_tokens(tmp_path_factory.mktemp("early"), EARLY, each=12, extra=planted)
    table["stress"] = np.where(table["text"].str.endswith(("0", "1")), "2", "1")
    prototypes = write_tokens(tmp_path_factory.mktemp("clear"), EARLY, [200], 4, [("hush", "1", silence(0.2))])
    return evaluate(table, prototypes=prototypes)


def half_hidden(results):
    occlusion = results.exhibit("occlusion")
    return occlusion[occlusion["x"] == 50].set_index("series")["y"]


def test_occlusion_finds_an_early_cue(early):
    assert half_hidden(early)["from the left"] < 0.7 < 0.9 < half_hidden(early)["from the right"]


def test_occlusion_finds_a_late_cue(tmp_path):
    accuracy = half_hidden(evaluate(write_tokens(tmp_path, LATE, voices=(120, 200))))
    assert accuracy["from the right"] < 0.7 < 0.9 < accuracy["from the left"]


def test_planted_faults_are_sorted_and_counted(early):
    errors = early.exhibit("tone-errors")
    kinds = {"flipped": "mispronounced", "flattened": "neutral", "noise": "bad audio"}
    assert dict(zip(errors["text"], errors["kind"], strict=True)) == kinds
    assert (errors["end"] > errors["start"]).all()
    first = early.exhibit("tone-rates-by-speaker").set_index("speaker").loc["v110"]
    assert (first["tokens"], first["identifiable"], first["agreement"]) == pytest.approx((27, 25 / 27, 24 / 25))
    assert set(early.exhibit("tone-rates")["column"]) == {"all", "tone", "stress"}


def test_controls_show_that_pitch_is_the_cue(early):
    controls = early.exhibit("tone-controls").set_index("tokens")
    assert controls["count"].to_dict() == {"all": 74, "words unseen in training": 2, "stress 1": 50, "stress 2": 24}
    assert controls["without_pitch"]["all"] < 0.8 < 0.95 < controls["balanced_accuracy"]["all"]


@pytest.mark.parametrize("rows", [1, 3])
def test_a_given_model_claims_no_baseline_and_no_unseen_words(tmp_path, rows):
    table = write_tokens(tmp_path, EARLY, voices=(120, 200), each=2)
    model = isogloss.train(table, "tone", jobs=1, permutations=0)
    results = isogloss.evaluate(table[:rows].assign(speaker="new"), "tone", model=model, jobs=1)
    controls = [exhibit.data for exhibit in results.exhibits if exhibit.name == "tone-controls"]
    assert [(list(each["tokens"]), "without_pitch" in each) for each in controls] == [(["all"], False)] * (rows > 1)


def test_mean_contours_show_the_shapes(early):
    right = early.exhibit("mean-contours").query("panel == 'right' and x == 17").set_index("series")
    assert right["y"]["1"] - right["y"]["2"] == pytest.approx(7, abs=1.5)


def test_prototypes_land_among_their_tone(early):
    points = early.exhibit("map")
    tokens, prototypes = points[points["style"] == "right"], points[points["style"] == "prototype"]
    distances = np.linalg.norm(prototypes[["x", "y"]].to_numpy()[:, None] - tokens[["x", "y"]].to_numpy(), axis=2)
    assert list(tokens["series"].iloc[distances.argmin(axis=1)]) == ["1", "2"] * 4
    assert list(early.exhibit("prototypes-left-out")["reason"]) == [UNVOICED]


def test_prototypes_do_not_move_the_map():
    vectors = np.random.default_rng(0).normal(size=(30, 40))
    assert (draw_map(vectors, vectors[:3] + 0.1, seed=0)[:30] == draw_map(vectors, None, seed=0)).all()
