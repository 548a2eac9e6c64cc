import numpy as np
import parselmouth
import pytest
from scipy.signal import lfilter

from isogloss.corpus import decoding
from isogloss.corpus.audio import Audio
from isogloss.corpus.segment import Segment
from isogloss.features.formants import is_narrowband, measure_formants


def vowel(formants, rate):
    sound = lfilter([1], [1, -0.97], np.arange(rate // 2) % (rate // 100) == 0)
    for hertz in formants:
        radius = np.exp(-np.pi * 80 / rate)
        sound = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / rate), radius**2], sound)
    return Audio((sound / np.abs(sound).max()).astype(np.float32), rate)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
def test_formants_of_a_narrowband_vowel_at_any_rate(rate):
    found = measure_formants(vowel([600, 1200, 2500, 3400], 8000).resampled(rate), times=(0.2, 0.3, 0.25))
    assert found["ceilings"][0] == 4000
    np.testing.assert_allclose(found["formants"][0], [[600, 1200, 2500]] * 3, rtol=0.03)
    np.testing.assert_allclose(found["f0"], 100, rtol=0.01)


@pytest.mark.parametrize("count", [1, 2, 7, 333])
def test_every_time_gets_a_row_even_at_the_edges_of_silence(count):
    found = measure_formants(Audio(np.zeros(2205, np.float32), 22_050), times=np.linspace(0, 0.1, count).tolist())
    assert found["formants"].shape == (2, count, 3)
    assert found["f0"].shape == (count,)
    assert np.isnan(found["formants"]).all()


def test_values_are_those_of_praat_on_the_whole_recording(data):
    path = next((data / "corpora" / "emu-ae").rglob("*.opus"))
    audio = decoding.load(Segment(path, path.name))
    sound = parselmouth.Sound(audio.samples.astype(float), audio.rate)
    praat, pitch = sound.to_formant_burg(0.01, 5, 5000), sound.to_pitch()
    times = [time for time in praat.xs()[::5] if pitch.get_value_at_time(time) > 0]
    expected = [[praat.get_value_at_time(number, time) for number in (1, 2, 3)] for time in times]
    errors = np.abs(measure_formants(audio, times=times)["formants"][0] / expected - 1)
    assert len(times) > 10
    assert np.percentile(errors, 90) < 0.01


def test_the_accent_archive_is_narrowband(data):
    assert is_narrowband(decoding.load(Segment(data / "corpora/saa/audio/saa0012.opus", "saa", end=8)))
