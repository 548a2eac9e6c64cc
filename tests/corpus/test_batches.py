from pathlib import Path

from isogloss.corpus.batches import by_recording
from isogloss.corpus.segment import Segment
from isogloss.runtime.parallel import using


def test_a_recording_is_divided_by_time_only_where_cores_would_idle():
    rows = [Segment(Path(name), name, start) for name, start in [("a", 3), ("b", 0), ("a", 1), ("a", 4), ("a", 2)]]

    def starts(jobs, fewest):
        with using(jobs):
            return [[row.start for row in batch] for batch in by_recording(rows, lambda row: row, fewest=fewest)]

    assert starts(1, 1) == starts(3, 4) == [[1, 2, 3, 4], [0]]
    assert starts(3, 1) == [[1, 2], [3, 4], [0]]
