import numpy as np
import pytest
from scipy import signal, stats

from isogloss.corpus.audio import Audio
from isogloss.features.channel import rasta, standardise, warp_features
from isogloss.features.front_end import FrontEnd
from isogloss.runtime.errors import IsoglossError

TRACKS = np.random.default_rng(0).normal(3, 2, (50, 3)).astype(np.float32)
NOISE = np.random.default_rng(1).normal(0, 0.1, 16_000).astype(np.float32)


def frames(steps, samples):
    cepstra = steps.feature.function(Audio(samples, 16_000), **steps.feature.options)["cepstra"]
    return steps.frames(cepstra[len(cepstra) // 2])


def test_rasta_is_the_published_filter_without_its_delay():
    centred = np.pad(TRACKS - TRACKS.mean(axis=0), ((0, 2), (0, 0)))
    expected = signal.lfilter([0.2, 0.1, 0, -0.1, -0.2], [1, -0.98], centred, axis=0)[2:]
    np.testing.assert_allclose(rasta(TRACKS), expected, atol=1e-5)


def test_warping_gives_the_normal_quantile_of_the_rank_in_the_window():
    tied = TRACKS.round()
    np.testing.assert_allclose(
        warp_features(tied), stats.norm.ppf((stats.rankdata(tied, axis=0) - 0.5) / 50), atol=1e-6
    )
    local = stats.norm.ppf((stats.rankdata(TRACKS[15:26], axis=0)[5] - 0.5) / 11)
    np.testing.assert_allclose(warp_features(TRACKS, window=11)[20], local, atol=1e-6)


def test_standardising_gives_z_scores_and_leaves_a_constant_at_zero():
    np.testing.assert_allclose(standardise(TRACKS), stats.zscore(TRACKS), atol=1e-5)
    assert not standardise(np.full((50, 2), -112.7, np.float32)).any()


@pytest.mark.parametrize(
    ("options", "width"),
    [({}, 56), ({"sdc": "none"}, 7), ({"cepstra": 13}, 62), ({"sdc": "10-2-4-3", "c0": False}, 37)],
)
def test_every_value_has_a_name(options, width):
    steps = FrontEnd(**options)
    assert frames(steps, NOISE).shape == (100, width) == (100, len(set(steps.names)))


@pytest.mark.parametrize(
    ("rasta", "normalise"), [(True, "none"), (False, "mean"), (False, "mean-variance"), (False, "warp")]
)
def test_each_channel_step_removes_a_change_of_microphone(rasta, normalise):
    coloured = signal.lfilter([3, -1.5], 1, NOISE).astype(np.float32)

    def change(steps):
        return np.abs(frames(steps, coloured) - frames(steps, NOISE))[:, :7].mean()

    assert change(FrontEnd(rasta=rasta, normalise=normalise)) < 0.05 * change(FrontEnd(rasta=False, normalise="none"))


def test_only_the_wide_band_hears_above_4_khz():
    whistle = NOISE + (0.3 * np.sin(np.arange(16_000) * 2.4) * np.hanning(16_000)).astype(np.float32)

    def change(band):
        return np.abs(frames(FrontEnd(band), whistle) - frames(FrontEnd(band), NOISE)).max()

    assert max(change("telephone"), change("narrow")) < 0.01 < 1 < change("wide")


@pytest.mark.parametrize(
    "options", [{"sdc": "7-1-3"}, {"sdc": "7-0-3-7"}, {"sdc": "40-1-3-7"}, {"cepstra": 0}, {"band": "x"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(IsoglossError, match=f"option {next(iter(options))} must"):
        FrontEnd(**options)
