import numpy as np
import pytest

from isogloss.corpus.audio import Audio
from isogloss.corpus.decoding import load
from isogloss.corpus.segment import Segment
from isogloss.corpus.wav import write_wav
from isogloss.study.clips import LONGEST_CLIP, clips
from tests.toys import RATE, hum


@pytest.fixture
def recording(tmp_path):
    """Three seconds of silence, five at 300 Hz and one at 700 Hz."""
    parts = [np.zeros(3 * RATE, "f4"), hum(300, seconds=5).samples, hum(700, seconds=1).samples]
    write_wav(tmp_path / "a.wav", Audio(np.concatenate(parts), RATE))
    return tmp_path / "a.wav"


def heard(clip, path):
    path.write_bytes(clip)
    audio = load(Segment(path, ""))
    return audio, np.abs(np.fft.rfft(audio.samples)).argmax() / audio.duration


def test_a_clip_is_its_rows_own_sound_from_where_that_starts(recording, tmp_path):
    segments = [Segment(recording, ""), Segment(tmp_path / "gone.wav", ""), Segment(recording, "", 8.2, 8.7)]
    found = dict(clips(segments, 10**6))
    assert list(found) == [0, 2]
    whole, pitch = heard(found[0], tmp_path / "whole.mp3")
    assert (whole.duration, pitch) == pytest.approx((LONGEST_CLIP, 300), abs=0.5)
    assert whole.cut(0.3, 0.4).samples.std() > 0.05
    token, pitch = heard(found[2], tmp_path / "token.mp3")
    assert (token.duration, pitch) == pytest.approx((0.5, 700), rel=0.1)  # MP3 comes in whole frames of 36 ms.


def test_the_bytes_are_bounded(recording):
    sizes = [len(clip) for _, clip in clips([Segment(recording, "", 3, 4)] * 9, 15_000)]
    assert sum(sizes) <= 15_000 < sum(sizes) + sizes[0]
