import numpy as np

from isogloss.study.timeline import smooth


def smoothed(leads, silence_before=None):
    """`leads` are each piece's log odds for class 0."""
    scores = np.stack([leads, np.zeros(len(leads))], axis=1)
    return smooth(scores, np.arange(len(leads)) == silence_before).tolist()


def test_one_odd_piece_makes_no_stretch_but_three_do():
    assert smoothed([9, 9, -99, 9, 9]) == [0] * 5
    assert smoothed([9, 9, -9, -9, -9, 9, 9]) == [0, 0, 1, 1, 1, 0, 0]


def test_a_doubtful_change_falls_in_the_silence():
    assert smoothed([9, 9, -1, -9, -9]) == [0, 0, 1, 1, 1]
    assert smoothed([9, 9, -1, -9, -9], silence_before=3) == [0, 0, 0, 1, 1]
