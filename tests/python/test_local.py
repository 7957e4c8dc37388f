"""Local updates, against a matrix that the tests change themselves."""

import gc

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

import gabp

N = 5000


def chain():
    return sparse.diags_array([-1.0, 6.0, -1.0], offsets=[-1, 0, 1], shape=(N, N)).tolil()


@pytest.mark.parametrize("unit", [1, 1 + 2j])
def test_changes_stay_local_and_agree_with_a_direct_solve(unit):
    A = chain().astype(np.result_type(unit, float))
    b = unit * np.random.default_rng(1).normal(size=N)
    solver = gabp.LocalSolver(chain(), b)
    assert not solver.solve(rtol=1e-10).local
    x, before = solver.x, solver.x.copy()

    solver.set_b(-1, 3 * unit)
    solver.add_b(np.int64(7), np.float32(2))
    solver.set_a(10, 900, 0.5 * unit)
    solver.add_a(10, 10, 1)
    solver.connect(20, 30, 2)
    solver.disconnect(41, 40)
    b[-1] = 3 * unit
    b[7] += 2
    A[10, 900], A[900, 10], A[10, 10] = 0.5 * unit, np.conj(0.5 * unit), 7
    A[20, 20] = A[30, 30] = 8
    A[20, 30] = A[30, 20] = -2
    A[40, 40] = A[41, 41] = 5
    A[40, 41] = A[41, 40] = 0
    update = solver.solve(rtol=1e-10)

    assert update.success and update.local and update.method == "gabp-residual"
    assert np.linalg.norm(b - A @ x) <= 1e-10 * np.linalg.norm(b)
    np.testing.assert_allclose(x, spsolve(A.tocsc(), b), atol=1e-8)
    np.testing.assert_array_equal(solver.b, b)
    assert set(np.flatnonzero(x != before)) <= set(solver.touched())
    assert len(solver.touched()) < N / 20


def test_x_is_read_only_and_outlives_its_solver():
    solver = gabp.LocalSolver(2 * sparse.eye_array(N), np.ones(N, np.float32), np.zeros(N))
    solver.solve()
    x = solver.x
    del solver
    gc.collect()
    np.testing.assert_allclose(x, 0.5)
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1


def test_bad_changes_are_refused_and_failures_reported():
    solver = gabp.LocalSolver(np.array([[2.0, -1.0], [-1.0, 1.0]]), [0, 1])
    with pytest.raises(IndexError):
        solver.set_b(2, 1)
    with pytest.raises(TypeError, match="must be a number"):
        solver.set_b(1, "1")
    with pytest.raises(ValueError, match="finite"):
        solver.set_a(0, 1, np.nan)
    with pytest.raises(ValueError, match="complex"):
        solver.set_b(0, 1j)
    with pytest.raises(ValueError, match="complex"):
        solver.set_b(0, np.complex64(1j))
    assert solver.solve().success
    np.testing.assert_allclose(solver.x, [1, 2], rtol=1e-4)
    solver.disconnect(0, 1)
    update = solver.solve()
    assert (update.success, update.status, update.info) == (False, "inconsistent", -1)
