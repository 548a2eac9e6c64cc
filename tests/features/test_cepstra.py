import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, signal

from isogloss.corpus.audio import Audio
from isogloss.features.cepstra import deltas, frame_times, log_mel, mfcc, shifted_deltas, warped_log_mel, with_deltas
from isogloss.features.fast_bands import fast_band_energies
from isogloss.features.spectrum import band_energies, hann, mel_filters, power_spectrum, split_frames, tile_frames

RATE = 16_000
NOISE = np.random.default_rng(0).normal(0, 0.1, RATE * 2).astype(np.float32)


def tone(hertz):
    return Audio(np.sin(2 * np.pi * hertz * np.arange(RATE // 4) / RATE).astype(np.float32), RATE)


@pytest.mark.parametrize(("size", "bands", "scale"), [(400, 80, "slaney"), (400, 128, "slaney"), (512, 24, "htk")])
def test_filters_are_librosas(size, bands, scale):
    expected = librosa.filters.mel(sr=RATE, n_fft=size, n_mels=bands, htk=scale == "htk").T
    np.testing.assert_allclose(mel_filters(RATE, size, bands, scale=scale), expected, atol=1e-7)


@pytest.mark.parametrize(("length", "size"), [(400, 400), (400, 512), (200, 256), (5, 8), (1200, 2048)])
def test_spectra_and_band_energies_are_scipys(length, size):
    frames = split_frames(NOISE, length, 160)
    expected = np.abs(fft.rfft(frames * signal.get_window("hann", length), size)) ** 2
    filters = np.random.default_rng(0).random((size // 2 + 1, 3), np.float32)
    filters[:2, 0] = filters[-2:, 1] = filters[:, 2] = 0
    np.testing.assert_allclose(power_spectrum(frames, hann(length), size), expected, atol=1e-5 * expected.max())
    np.testing.assert_allclose(band_energies(frames, hann(length), filters), expected @ filters, rtol=1e-4)
    if size.bit_count() == 1:
        np.testing.assert_allclose(fast_band_energies(frames, hann(length), filters), expected @ filters, rtol=1e-4)


def test_mfcc_is_the_cosine_transform_of_the_log_mel_spectrogram():
    frames = split_frames(np.pad(NOISE, 120, mode="reflect"), 400, 160)
    power = np.abs(fft.rfft(frames * signal.get_window("hann", 400), 512)) ** 2
    filters = librosa.filters.mel(sr=RATE, n_fft=512, n_mels=40, fmin=20, htk=True)
    expected = fft.dct(np.log(power @ filters.T), norm="ortho")[:, :13]
    np.testing.assert_allclose(mfcc(Audio(NOISE, RATE)), expected, atol=1e-4)


@given(st.integers(0, 2000))
def test_frames_tile_audio_of_any_length(length):
    assert tile_frames(NOISE[:length], 400, 160).shape == (max(1, int(length / 160 + 0.5)), 400)
    assert np.isfinite(mfcc(Audio(np.zeros(length, np.float32), RATE))).all()


def test_a_click_is_loudest_in_the_frame_whose_time_it_has():
    samples = np.zeros(RATE, np.float32)
    samples[round(0.505 * RATE)] = 1
    energies = log_mel(Audio(samples, RATE)).sum(axis=1)
    assert frame_times(len(energies))[energies.argmax()] == pytest.approx(0.505)
    assert energies[49] == pytest.approx(energies[51], rel=1e-4)


def test_a_warp_undoes_a_rise_in_frequency():
    def loudest(hertz, warp):
        return warped_log_mel(tone(hertz), [warp], bands=40, low=100, high=3800)[0].mean(axis=0).argmax()

    assert loudest(1500 * 1.16, 1.16) == loudest(1500, 1) != loudest(1500 * 1.16, 1)


def test_deltas_are_the_slopes_of_fitted_lines():
    features = NOISE[:60].reshape(20, 3)
    expected = signal.savgol_filter(features, 5, 1, deriv=1, axis=0, mode="nearest")
    np.testing.assert_allclose(deltas(features), expected, atol=1e-6)
    np.testing.assert_array_equal(with_deltas(features)[:, 6:], deltas(deltas(features)))


@given(st.integers(1, 30), st.integers(1, 3), st.integers(1, 4), st.integers(1, 7))
def test_shifted_deltas_match_their_definition(count, spread, shift, blocks):
    features = NOISE[: 2 * count].reshape(count, 2)

    def at(frame):
        return features[min(max(frame, 0), count - 1)]

    points = np.arange(blocks) * shift - (blocks - 1) * shift // 2
    expected = [np.hstack([at(t + p + spread) - at(t + p - spread) for p in points]) for t in range(count)]
    np.testing.assert_array_equal(shifted_deltas(features, spread=spread, shift=shift, blocks=blocks), expected)
