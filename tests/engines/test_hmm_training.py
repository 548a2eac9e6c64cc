import numpy as np
import pytest

from isogloss.engines.hmm_graphs import Slot, sequence_graph
from isogloss.engines.hmm_training import GmmHmm, baum_welch
from isogloss.runtime.parallel import using

MEANS = np.array([[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]])


@pytest.fixture(scope="module")
def utterances():
    """Each says the three emissions in some order, and they last 4 frames on average."""
    random = np.random.default_rng(0)
    made = []
    for _ in range(120):
        said = random.permutation(3)
        truth = np.repeat(said, random.geometric(0.25, 3))
        graph, _ = sequence_graph([Slot([[[emission]]]) for emission in said])
        made.append((graph, (MEANS[truth] + random.normal(size=(len(truth), 2))).astype(np.float32)))
    return made


def trained(utterances, components):
    return baum_welch(GmmHmm.flat(3, np.concatenate([frames for _, frames in utterances])), utterances, components)


def test_a_flat_start_finds_the_means_and_durations(utterances):
    model, history = trained(utterances, [1] * 6)
    assert np.all(np.diff(history) > -1e-3)
    assert np.array([gmm.means[0] for gmm in model.mixtures]) == pytest.approx(MEANS, abs=0.15)
    assert model.stay == pytest.approx(0.75, abs=0.05)


def test_the_model_depends_neither_on_jobs_nor_on_utterances_with_no_path(utterances):
    with using(1):
        alone, _ = trained(utterances, [2, 2])
    flat = GmmHmm.flat(3, np.concatenate([frames for _, frames in utterances]))
    with using(2):
        together, _ = baum_welch(flat, [*utterances, (utterances[0][0], utterances[0][1][:2])], [2, 2])
    assert len(alone.mixtures[0]) == 2
    assert np.array_equal(alone.mixtures[0].means, together.mixtures[0].means)
