"""Which channels are judged."""

import numpy as np
import pytest
from scipy.signal import fftconvolve

from isogloss.corpus.channels import choose_channels, require_one_voice
from isogloss.corpus.segment import Segment
from isogloss.runtime.errors import IsoglossError, RowError
from tests.corpus.media import RATE, babble, encode

ONE, OTHER = babble(4, seed=1), babble(4, seed=2)
SILENCE = np.zeros_like(ONE)
HISS = np.random.default_rng(0).normal(0, 0.05, len(ONE))


def in_a_room(samples, seed):
    response = np.random.default_rng(seed).normal(0, 0.02, RATE // 4) * np.geomspace(1, 0.01, RATE // 4)
    response[40 * seed] += 0.7
    return fftconvolve(samples, response)[: len(samples)]


def chosen(folder, sides, choice=None):
    segment = Segment(encode(folder / "a.wav", np.array(sides)), "a.wav")
    return [part.channel for part in choose_channels(segment, choice)]


@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        pytest.param([ONE], [None], id="mono"),
        pytest.param([ONE, ONE], [None], id="copies"),
        pytest.param([ONE, -0.5 * ONE], [None], id="inverted"),
        pytest.param([in_a_room(ONE, 1), in_a_room(ONE, 2)], [None], id="spaced microphones"),
        pytest.param([SILENCE, ONE], [None], id="silent side"),
        pytest.param([SILENCE, SILENCE], [None], id="silence"),
        pytest.param([HISS, ONE], [2], id="hissing side"),
        pytest.param([ONE, OTHER], [1, 2], id="both at once"),
        pytest.param([ONE, 0.03 * OTHER], [1, 2], id="one party quiet"),
        pytest.param([np.r_[ONE, 0.05 * OTHER], np.r_[0.05 * ONE, OTHER]], [1, 2], id="turns with echo"),
        pytest.param([np.tile(ONE, 20), np.r_[np.tile(SILENCE, 18), OTHER, OTHER]], [1, 2], id="late second party"),
    ],
)
def test_only_different_speech_gets_a_segment_each(tmp_path, sides, expected):
    assert chosen(tmp_path, sides) == expected


def test_the_user_may_choose(tmp_path):
    assert chosen(tmp_path, [ONE, ONE], "each") == [1, 2]
    assert chosen(tmp_path, [ONE, OTHER], "mix") == [None]
    assert chosen(tmp_path, [ONE, OTHER], "2") == [2]
    with pytest.raises(IsoglossError, match="a number from 1"):
        chosen(tmp_path, [ONE, OTHER], "0")


def test_a_missing_file_keeps_its_segment(tmp_path):
    segment = Segment(tmp_path / "absent.wav", "absent.wav")
    assert choose_channels(segment) == choose_channels(segment, "each") == [segment]


def test_training_refuses_to_blend_two_parties(tmp_path):
    path = encode(tmp_path / "a.wav", np.array([np.r_[ONE, SILENCE], np.r_[SILENCE, OTHER]]))
    with pytest.raises(RowError, match="different speech"):
        require_one_voice(Segment(path, "a.wav"))
    require_one_voice(Segment(path, "a.wav", channel=2))
    require_one_voice(Segment(path, "a.wav", end=4.0))
