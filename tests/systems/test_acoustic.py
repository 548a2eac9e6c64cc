import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from isogloss import Corpus, using
from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.features.excerpt import Excerpt
from isogloss.runtime.errors import IsoglossError
from isogloss.runtime.modelfile import read_model, write_model
from isogloss.systems.protocol import Embeds, LabelledExcerpts, Traces
from isogloss.systems.spec import Recipe, read_specs

SPECS = [
    "gmm-ml:components=8",
    "gmm-ml:components=4,training=split,normalise=warp,vtln=false,band=telephone,stride=1",
    "gmm-mmi:components=8,hlda=12,segment=0.3,iterations=2",
    "supervector:components=8",
    "ivector:components=8,factors=6",
]


def make(spec):
    return read_specs([spec], "")[spec][0].make()


def sweeps(rising, seed, rate=16_000):
    """A tone that keeps rising, or falling, between 500 and 2,500 Hz. Only its movement tells which."""
    random = np.random.default_rng(seed)
    progress = (np.arange(rate) / rate * random.uniform(3, 4) + random.random()) % 1
    phase = np.cumsum(500 + 2000 * (progress if rising else 1 - progress)) * 2 * np.pi / rate
    samples = (0.1 * np.sin(phase) + random.normal(0, 0.01, rate)).astype(np.float32)
    return Excerpt(Segment(Path("sweeps"), "sweeps"), ((0.0, 1.0),), audio=Audio(samples, rate))


LABELS = np.arange(16) % 2
TRAINING = LabelledExcerpts([sweeps(label, n) for n, label in enumerate(LABELS)], LABELS, np.arange(16), ["down", "up"])
TEST = [sweeps(n % 2, 100 + n, rate) for n, rate in enumerate([16_000, 16_000, 8000, 8000, 44_100, 44_100])]


@pytest.fixture(scope="module", params=SPECS)
def system(request):
    fitted = make(request.param)
    with using(1):
        fitted.fit(TRAINING)
    return fitted


def test_it_tells_new_excerpts_apart_at_any_rate_and_in_any_batch(system):
    scores = system.score(TEST)
    assert scores.argmax(axis=1).tolist() == [0, 1] * 3
    np.testing.assert_allclose(system.score(TEST[3:4]), scores[3:4], rtol=1e-9)


def test_it_scores_the_same_from_a_model_file_and_on_a_worker(system, tmp_path):
    write_model(tmp_path / "model", "test", system.state())
    restored = Recipe.of(system).make()
    read_model(tmp_path / "model", "test", restored.restore)
    np.testing.assert_allclose(restored.score(TEST), system.score(TEST), atol=1e-5)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(system)).score(TEST), system.score(TEST), atol=1e-5)


def test_it_offers_evidence_over_time_or_a_space(system):
    if isinstance(system, Traces):
        excerpt = replace(TEST[0], speech=((0.1, 0.4), (0.7, 1.0)))
        times, evidence = system.evidence(excerpt)
        np.testing.assert_allclose(times[[0, 29, 30, -1]], [0.105, 0.395, 0.705, 0.995])
        np.testing.assert_allclose(evidence.mean(axis=0), system.score([excerpt])[0], rtol=1e-4)
    else:
        assert isinstance(system, Embeds)
        first, other, same = system.embed(TEST[:3])
        assert np.linalg.norm(first - same) < np.linalg.norm(first - other)


@pytest.mark.parametrize("spec", SPECS)
def test_a_class_of_one_silent_frame_does_no_harm(spec):
    blip = replace(TEST[0], speech=((0.0, 0.01),), audio=Audio(np.zeros(160, np.float32), 16_000))
    system = make(spec)
    with using(1):
        system.fit(LabelledExcerpts([TEST[0], TEST[1], blip], np.arange(3), np.arange(3), "abc"))
    assert np.isfinite(system.score([blip, *TEST[:3]])).all()


def test_the_objective_of_mmi_rises():
    system = make("gmm-mmi:components=2,scale=0.1,iterations=3")  # At the usual scale nothing is left to gain.
    with using(1):
        system.fit(TRAINING)
    assert (np.diff(system.objectives) > 0).all()


def test_systems_share_a_background_only_when_they_would_fit_the_same():
    systems = [make(spec) for spec in (*SPECS[3:], "supervector:components=8,rasta=false", SPECS[3])]
    with using(1):
        for system, data in zip(systems, [TRAINING] * 3 + [TRAINING.take(np.arange(16) > 1)], strict=True):
            system.fit(data)
    assert [system.background is systems[0].background for system in systems] == [True, True, False, False]


@pytest.mark.parametrize(
    "spec",
    [
        "gmm-ml:components=4096",
        "gmm-ml:hlda=57",
        "gmm-mmi:smoothing=-1",
        "supervector:nuisance=-1",
        "ivector:factors=0",
    ],
)
def test_an_option_out_of_range_is_refused_before_any_work(spec):
    with pytest.raises(IsoglossError, match=spec.split(":")[1].split("=")[0]):
        make(spec)


def test_vtln_gives_women_higher_warps_than_men(data):
    corpus = Corpus.read(data / "corpora/saa/manifest.csv")
    rows = corpus.table.groupby("gender").head(8).query("gender in ['f', 'm']")
    excerpts = [Excerpt(corpus.segments[row], ((1.0, 5.0),)) for row in rows.index]
    system = make("gmm-ml:components=2")
    with using(1):
        system.fit(LabelledExcerpts(excerpts, LABELS, np.arange(16), "ab"))
        warps = np.array(system.background.front_end.over(excerpts).warps)
    assert warps[rows["gender"] == "f"].mean() > warps[rows["gender"] == "m"].mean() + 1
