import os
import time
from functools import partial

import numpy as np
import pytest
from distributed import LocalCluster

from isogloss.engines.gmm import Gmm
from isogloss.runtime.errors import IsoglossError, RowError
from isogloss.runtime.parallel import parallel_map, parallel_sum, resources, using


def test_results_come_in_order_and_inner_maps_are_serial():
    def late_first(item):
        time.sleep(0.02 * (3 - item))
        return item, resources().jobs

    with using(2):
        assert list(parallel_map(late_first, range(4))) == [(item, 1) for item in range(4)]


def test_a_killed_process_is_one_sentence():
    with using(2), pytest.raises(IsoglossError, match="killed"):
        list(parallel_map(os._exit, [1, 1], holds_gil=True))


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster.scheduler_address


def test_dask_gives_the_local_statistics_though_a_worker_is_killed(scheduler, tmp_path):
    def statistics(model, marker, block):
        if marker and block == 5 and not marker.exists():
            marker.touch()
            os._exit(1)
        return model.statistics(np.random.default_rng(block).normal(size=(200, 3)).astype("f4"))

    model = Gmm.single(np.zeros(3), np.ones(3)).split(4)
    local = parallel_sum(partial(statistics, model, None), range(12))
    with using(scheduler=scheduler):
        remote = parallel_sum(partial(statistics, model, tmp_path / "died"), range(12))
    assert (tmp_path / "died").exists()
    for name, value in vars(local).items():
        np.testing.assert_allclose(getattr(remote, name), value)


def test_work_runs_on_the_workers_and_their_errors_come_back(scheduler):
    def fail(item):
        raise RowError("as it was raised")

    with using(scheduler=scheduler):
        assert os.getpid() not in parallel_map(lambda item: os.getpid(), [("a", [1]), "b"])
        with pytest.raises(RowError, match="as it was raised"):
            list(parallel_map(fail, [1]))
