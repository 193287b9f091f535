"""`pymaze.dask.generate_batch`."""

import subprocess
import sys

import numpy as np
import pytest
lazy from distributed import Client, LocalCluster

import pymaze


def run_without_dask(statement):
    script = f"import inspect, sys; sys.modules['dask'] = None; import pymaze.dask; {statement}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=False)


def test_cluster_computes_same_grids_as_generate_batch():
    options = {"seed": 3, "algorithm": "wilson", "dtype": "uint8", "first": 5}
    lazy_grids = pymaze.dask.generate_batch(250, 21, 15, chunk=100, **options)
    other_seed_grids = pymaze.dask.generate_batch(250, 21, 15, chunk=100, **options | {"seed": 4})
    expected_grids = pymaze.generate_batch(250, 21, 15, **options).grids
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster):
        assert np.array_equal(lazy_grids.compute(), expected_grids)
        assert np.array_equal(lazy_grids[240:].compute(), expected_grids[240:])
        assert (lazy_grids != other_seed_grids).any().compute()


def test_last_chunk_holds_remainder():
    assert pymaze.dask.generate_batch(250, 21, 15, seed=1, chunk=100).chunks[0] == (100, 100, 50)


def test_zero_count_computes_empty_array():
    assert pymaze.dask.generate_batch(0, 9, 9, seed=1).compute().shape == (0, 9, 9)


def test_invalid_option_raises_before_compute():
    with pytest.raises(ValueError, match="algorithm"):
        pymaze.dask.generate_batch(10, 9, 9, seed=1, algorithm="best")


def test_seed_none_raises_type_error():
    with pytest.raises(TypeError, match="seed"):
        pymaze.dask.generate_batch(10, 9, 9, seed=None)


@pytest.mark.parametrize("statement", ["help(pymaze.dask)", "print(inspect.signature(pymaze.dask.generate_batch))"])
def test_introspection_works_without_dask(statement):
    process = run_without_dask(statement)
    assert "chunk: int | None = None" in process.stdout, process.stderr


def test_call_without_dask_names_extra():
    assert "pymaze[dask];" in run_without_dask("pymaze.dask.generate_batch(1, 9, 9, seed=1)").stderr
