import numpy as np
import pytest

from isogloss.features.pitch import PitchTrack
from isogloss.features.prosody import measure_prosody, pairwise_variability


def chant(pitch=100.0, level=-20.0):
    """Twice ten syllables of 0.2 s, the second time two semitones higher, around a pause of 1 s."""
    syllable = np.concatenate([np.linspace(-10, 0, 11), np.linspace(0, -10, 11)[1:-1]])
    intensity = np.concatenate([np.tile(syllable, 10), np.full(100, -60), np.tile(syllable, 10)]) + level
    f0 = np.repeat([pitch, np.nan, pitch * 2 ** (2 / 12)], [200, 100, 200])
    return PitchTrack(f0, np.ones(500), intensity, intensity)


def test_measures_of_a_chant():
    expected = {
        "syllables_a_second": 4,
        "articulation_rate": 5,
        "pauses_a_second": 0.2,
        "pause_share": 0.2,
        "pause_length": 1,
        "syllable_length": 0.2,
        "syllable_npvi": 0,
        "pitch_range_above": 1,
        "pitch_range_below": 1,
    }
    measures = measure_prosody(chant())
    assert {name: measures[name] for name in expected} == pytest.approx(expected)
    assert measures["modulation_4.5_6.5"] > 0.9


def test_neither_voice_nor_level_counts():
    assert measure_prosody(chant(230, -45)) == pytest.approx(measure_prosody(chant()), nan_ok=True)


def test_pairwise_variability_worked_by_hand():
    assert pairwise_variability(np.array([1, 3, 3])) == pytest.approx(100 * (2 / 2 + 0) / 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("frames", [1, 50])
def test_silence_has_every_measure_and_no_pitch(frames):
    measures = measure_prosody(PitchTrack(np.full(frames, np.nan), np.zeros(frames), *np.full((2, frames), -100.0)))
    assert measures.keys() == measure_prosody(chant()).keys()
    assert np.isnan(measures["pitch_deviation"])
