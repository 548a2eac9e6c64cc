from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from isogloss.corpus.corpus import Corpus
from isogloss.features.contour import TOO_SHORT, UNVOICED, Contour, Voice, trace_contour
from isogloss.features.contour_set import ALONE, ContourSet
from isogloss.features.contour_steps import UNIT_RANGE, occlude, perturb, scale_each, stylise
from isogloss.features.contour_vectors import pitchless_vectors, shape_vectors
from isogloss.features.excerpt import Excerpt
from isogloss.features.pitch import PitchTrack, to_hertz, track_pitch
from isogloss.features.pitch_tables import contour_tables, pitch_tables
from isogloss.runtime.errors import NoSpeechError
from tests.voices import silence, sound, vowel, write_tokens

RISE = np.linspace(10, 14, 40)


def traced(semitones):
    flat = np.zeros(len(semitones))
    return trace_contour(PitchTrack(to_hertz(semitones), np.where(np.isnan(semitones), 0, 0.95), flat, flat))


def gathered(pitches, speakers=()):
    flat = np.zeros(len(pitches[0]))
    return ContourSet.gather([Contour(0, pitch, flat, flat, 1, 0, 0) for pitch in pitches], speakers)


@pytest.mark.parametrize(("error", "mark"), [(12, Voice.REPAIRED), (-12, Voice.CREAK), (np.nan, Voice.GAP)])
def test_a_faulty_stretch_is_mended_and_marked(error, mark):
    faulty = (np.arange(40) >= 15) & (np.arange(40) < 25)
    contour = traced(np.where(faulty, RISE + error, RISE))
    assert contour.pitch == pytest.approx(RISE)
    assert (contour.voice == np.where(faulty, mark, Voice.MEASURED)).all()


def test_a_reset_across_a_consonant_is_kept():
    contour = traced(np.r_[np.full(15, 5.0), np.full(8, np.nan), np.full(15, 14.0)])
    assert contour.pitch[[0, -1]] == pytest.approx([5, 14])


def test_silence_and_a_distant_blip_change_nothing():
    word = vowel([200, 260, 180])
    bare = trace_contour(track_pitch(sound(silence(0.1), word, silence(0.1))))
    padded = trace_contour(track_pitch(sound(vowel([300, 300], 0.04), silence(0.96), word, silence(1))))
    assert padded.onset == pytest.approx(bare.onset + 0.9)
    assert padded.pitch == pytest.approx(bare.pitch, abs=0.05)
    assert (padded.lead, padded.tail) == pytest.approx((bare.lead, bare.tail))


def test_a_whispered_syllable_is_measured():
    whisper = np.diff(np.random.default_rng(0).normal(0, 0.03, 2401))
    assert trace_contour(track_pitch(sound(silence(0.3), whisper, vowel([150, 120])))).lead == pytest.approx(0.15, 0.15)


@pytest.mark.parametrize("colour", [0, 0.9, 0.995])
def test_noise_has_no_contour(colour):
    noise = lfilter([0.01], [1, -colour], np.random.default_rng(0).standard_normal(12_000))
    with pytest.raises(NoSpeechError, match=UNVOICED):
        trace_contour(track_pitch(sound(noise)))


def test_a_blip_is_too_short():
    with pytest.raises(NoSpeechError, match=TOO_SHORT):
        traced(np.full(4, 10.0))


def test_height_is_relative_to_the_speaker_unless_the_tokens_are_few():
    levels = [0, 6] * 4 + [12, 18] * 4 + [30]
    contours = gathered([np.full(20, float(level)) for level in levels], [range(8), range(8, 16), [16]])
    assert contours.relative[:, 50] == pytest.approx([-3, 3] * 8 + [0], abs=1e-4)
    assert contours.speaker[-1] == ALONE


def test_scaling_each_token_loses_height_and_range():
    scaled = scale_each(gathered([RISE, 3 * RISE - 20])).pitch / UNIT_RANGE
    assert scaled == pytest.approx(np.tile(np.linspace(0, 1, 100), (2, 1)), abs=1e-5)


def test_stylising_keeps_the_largest_bends():
    peak = np.interp(np.arange(100), [0, 30, 99], [0, 9, 0])
    stylised = stylise(gathered([peak + 0.5 * np.sin(np.arange(100) / 5)]), 3).pitch[0]
    assert stylised.argmax() in (30, 31, 32)
    assert np.abs(np.diff(stylised[40:90], 2)).max() < 1e-4


def test_occlusion_puts_each_slots_mean_in_its_place():
    contours = gathered([RISE, RISE[::-1], 2 * RISE]).alone()
    hidden = occlude(contours, slice(0, 30))
    assert hidden.relative[:, :30] == pytest.approx(np.tile(contours.relative[:, :30].mean(axis=0), (3, 1)), abs=1e-4)
    assert (hidden.pitch[:, 30:] == contours.pitch[:, 30:]).all()


def test_augmentation_changes_range_and_timing_by_its_strength():
    contours, random = gathered([RISE] * 200), np.random.default_rng(0)
    assert perturb(contours, random, 0).pitch == pytest.approx(contours.pitch, abs=1e-4)
    changed = perturb(contours, random)
    assert np.ptp(changed.pitch, axis=1).std() > 0.8
    assert changed.duration.std() > 0.03


def test_shape_ignores_height_and_the_baseline_ignores_pitch():
    contours = gathered([RISE, RISE + 9])
    assert shape_vectors(contours)[0] == pytest.approx(shape_vectors(contours)[1], abs=1e-4)
    assert (pitchless_vectors(contours) == pitchless_vectors(replace(contours, pitch=-contours.pitch))).all()


def test_tables_have_a_row_a_sample_or_a_reason(tmp_path):
    table = write_tokens(tmp_path, {"a": [0, 12]}, voices=[100], extra=[("hush", "a", silence(0.2))])
    excerpts = [Excerpt(segment) for segment in Corpus.read(table).segments]
    first, *_, hush = contour_tables(excerpts)
    assert str(hush) == str(*contour_tables(excerpts[-1:])) == UNVOICED
    assert {len(column) for column in first.values()} == {100}
    assert first["f0"][50] == pytest.approx(141, rel=0.05)
    assert first["relative"][50] == pytest.approx(0, abs=1)
    assert np.isnan(contour_tables(excerpts[:1])[0]["relative"]).all()
    assert np.isnan(pitch_tables(excerpts)[-1]["f0"]).all()
