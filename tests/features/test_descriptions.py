import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from isogloss.corpus.audio import Audio
from isogloss.features.descriptions import DESCRIPTIONS, describe_frames
from isogloss.features.lpc import levinson, lpc
from isogloss.features.subbands import EDGES, subband_energies

NOISE = np.random.default_rng(0).normal(0, 0.1, 16_000).astype(np.float32)


def test_levinson_solves_the_normal_equations():
    lags = np.correlate(NOISE[:200], NOISE[:200], "full")[199:208].astype(float)
    weights, error = levinson(lags[None])
    np.testing.assert_allclose(weights[0], solve_toeplitz(lags[:-1], lags[1:]))
    assert error[0] == pytest.approx(lags[0] - weights[0] @ lags[1:])


def test_lpc_finds_the_filter_that_made_a_sound():
    sound = lfilter([1], np.convolve([1, -0.97], [1, -1.2, 0.7]), NOISE)  # The first factor undoes pre-emphasis.
    weights = lpc(Audio(sound.astype(np.float32), 8000), order=2)[:, 1:]
    assert weights.mean(axis=0) == pytest.approx([1.2, -0.7], abs=0.03)


def test_a_tone_fills_its_own_band():
    shares = subband_energies(Audio(np.sin(2 * np.pi * 1200 / 8000 * np.arange(800), dtype=np.float32), 8000))[5, 1:]
    assert EDGES[shares.argmax()] == 1000
    assert shares.max() == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("kind", DESCRIPTIONS)
@pytest.mark.parametrize("samples", [NOISE[:1], NOISE[:4000], np.zeros(900, np.float32), np.ones(900, np.float32)])
@pytest.mark.parametrize("silence", [0.0, 0.04])
def test_any_sound_has_finite_frames_on_the_same_times(kind, samples, silence):
    found, mfcc = (describe_frames(Audio(samples, 16_000), kind=name, silence=silence) for name in (kind, "mfcc"))
    assert np.isfinite(found["frames"]).all()
    assert len(found["frames"]) == len(mfcc["times"]) > 0


def test_silence_is_dropped_and_times_stay_true():
    samples = np.concatenate([NOISE, np.zeros(32_000, np.float32), NOISE]) * 5
    times = describe_frames(Audio(samples, 16_000), kind="mfcc", silence=0.04)["times"]
    assert len(times) == pytest.approx(200, abs=2)
    assert not ((times > 1.02) & (times < 2.98)).any()
