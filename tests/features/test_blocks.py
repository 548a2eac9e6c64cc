import numpy as np

from isogloss.features.blocks import quiet_blocks


def test_long_rows_are_cut_in_their_pauses_without_losing_a_frame():
    level = np.ones(8000)
    level[2010:2070] = level[4500:4560] = level[6900:6960] = 0
    blocks = list(quiet_blocks(level))
    assert np.concatenate([np.arange(8000)[block] for block in blocks]).tolist() == list(range(8000))
    assert [level[block.start] for block in blocks] == [1, 0, 0, 0]
