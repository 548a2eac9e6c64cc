import av
import numpy as np
import pytest

from isogloss.corpus.audio import Audio
from isogloss.features.augment import AUGMENTATIONS, mu_law, noise, parse_views, speed, telephone
from isogloss.runtime.errors import IsoglossError


def tones(*frequencies, rate=16_000):
    times = np.arange(rate) / rate
    return Audio(sum(0.1 * np.sin(2 * np.pi * hertz * times) for hertz in frequencies).astype(np.float32), rate)


def test_mu_law_has_the_levels_of_ffmpegs_decoder_and_picks_a_near_one():
    decoder = av.CodecContext.create("pcm_mulaw", "r")
    decoder.sample_rate, decoder.layout = 8000, "mono"
    (decoded,) = decoder.decode(av.Packet(bytes(range(256))))
    ramp = np.linspace(-0.999, 0.999, 50_001, dtype=np.float32)
    np.testing.assert_array_equal(np.unique(mu_law(ramp)), np.unique(decoded.to_ndarray() / 32768))
    assert (np.abs(mu_law(ramp) - ramp) <= (np.abs(ramp) + 33 / 8192) / 32 + 1e-7).all()


def test_a_telephone_passes_its_band_and_nothing_else():
    heard = telephone(tones(100, 1000, 3300, 3800, 6000), np.random.default_rng(0))
    gains = np.abs(np.fft.rfft(heard.samples)) / 800
    np.testing.assert_allclose(gains[[100, 1000, 3300, 3800, 6000]], [0, 1, 1, 0, 0], atol=0.02)


def test_noise_is_5_to_25_decibels_down():
    clean = tones(440)
    added = [noise(clean, np.random.default_rng(seed)).samples - clean.samples for seed in range(12)]
    ratios = 10 * np.log10(clean.samples.var() / np.mean(np.square(added), axis=1))
    assert 5 <= ratios.min() < 12 < 18 < ratios.max() <= 25


def test_speed_moves_pitch_and_length_together():
    changed = speed(tones(1000), np.random.default_rng(0))
    pitch = np.abs(np.fft.rfft(changed.samples, 16_000)).argmax()
    assert pitch in (900, 1100)
    assert changed.duration == pytest.approx(1000 / pitch, abs=1e-3)


@pytest.mark.parametrize("name", AUGMENTATIONS)
@pytest.mark.parametrize("samples", [[], [0.5], [0.0] * 99, [0.3, -0.2] * 333])
@pytest.mark.parametrize("rate", [8000, 44_100])
def test_any_audio_keeps_its_rate_and_stays_finite(name, samples, rate):
    result = AUGMENTATIONS[name](Audio(np.array(samples, np.float32), rate), np.random.default_rng(0))
    assert (result.rate, result.samples.dtype) == (rate, np.float32)
    assert np.isfinite(result.samples).all()
    assert name == "speed" or len(result.samples) == len(samples)


def test_views_are_copies_of_steps():
    first, second, third = parse_views("noise+speed-telephone+noise")
    assert second.steps == (speed, telephone)
    assert first.key != third.key
    assert parse_views("none") == ()
    with pytest.raises(IsoglossError, match="reverb"):
        parse_views("noise+reverb")
