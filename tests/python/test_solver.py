"""gabp.Solver: reuse, the preconditioner, threads and signals."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse.linalg import bicgstab, cg, minres
from systems import grid, residual, vector

import gabp

A = grid(10)
b = vector(100)


def test_result_and_summary():
    solver = gabp.Solver(A, method="gabp-serial")
    x, _ = solver.solve(b)
    result = solver.result
    assert result and (result.success, result.status, result.method) == (True, "converged", "gabp-serial")
    assert result.residual == pytest.approx(residual(A, x, b))
    assert "100 unknowns" in repr(solver) and "gabp-serial" in repr(solver)


def test_update_and_a_refused_update():
    a = A.copy()
    solver = gabp.Solver(a)
    a.data[:] = np.nan
    with pytest.raises(ValueError, match="finite"):
        solver.update(a)
    assert residual(A, solver.solve(1j * b)[0], 1j * b) <= 1e-5
    for new in (grid(10, 3), grid(7, 1, np.complex64)):
        solver.update(new)
        rhs = vector(new.shape[0], np.complex128)
        assert residual(new, solver.solve(rhs)[0], rhs) <= 1e-5


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("krylov", [cg, minres, bicgstab])
def test_preconditioner_reaches_tight_tolerances_on_a_large_matrix(krylov, sign):
    a, rhs = sign * grid(300, 1e-3), vector(90_000)
    x, info = krylov(
        a, rhs, rtol=1e-15 if krylov is minres else 1e-12, maxiter=80, M=gabp.Solver(a).aspreconditioner()
    )
    assert info == 0 and residual(a, x, rhs) < 1e-10


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_preconditioner_is_hermitian_and_stays_fixed(dtype):
    solver = gabp.Solver(grid(10, dtype=dtype), method="gabp-multilevel")
    operator = solver.aspreconditioner()
    dense = operator @ np.eye(100)
    np.testing.assert_allclose(dense, dense.conj().T, atol=1e-12)
    assert np.linalg.eigvalsh(dense).min() > 0
    solver.update(grid(5))
    del solver
    r = vector(100, np.complex128)
    np.testing.assert_allclose(operator @ r, dense @ r, atol=1e-10)


def test_threads_may_share_a_solver():
    a = grid(100)
    solver = gabp.Solver(a)
    sides = [vector(10_000, seed=seed) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for rhs, (x, _) in zip(sides, pool.map(solver.solve, sides), strict=True):
            assert residual(a, x, rhs) <= 1e-5


def test_a_failing_callback_leaves_the_solver_usable():
    solver = gabp.Solver(A)
    with pytest.raises(RuntimeError, match="callback"):
        solver.solve(b, callback=lambda _: solver.update(A))
    assert residual(A, solver.solve(b)[0], b) <= 1e-5


def test_another_thread_runs_during_a_solve_and_can_interrupt_it():
    """The solve would go on to its time limit, and only its release of the GIL lets the other thread in."""
    solver = gabp.Solver(grid(100, 1e-12), method="jacobi", threads=1)
    finished = threading.Event()
    expired = threading.Event()

    def interrupt():
        if not finished.wait(0.2):
            signal.raise_signal(signal.SIGINT)
        if not finished.wait(20):
            expired.set()

    thread = threading.Thread(target=interrupt)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        thread.start()
        with pytest.raises(KeyboardInterrupt):
            solver.solve(np.ones(10_000), maxiter=10**12, time_limit=30)
    finally:
        finished.set()
        sys.setswitchinterval(interval)
        thread.join()
        signal.signal(signal.SIGINT, handler)
    assert not expired.is_set()
