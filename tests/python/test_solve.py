"""gabp.solve beside scipy.sparse.linalg.cg."""

import inspect

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator, cg
from systems import grid, residual, vector

import gabp

both = pytest.mark.parametrize("solve", [cg, gabp.solve])
TYPES = [np.int32, np.float32, np.float64, np.complex64, np.complex128]
A = grid(10)
b = vector(100)


def test_signature_starts_with_that_of_cg():
    theirs, ours = (
        [(p.name, p.kind, p.default) for p in inspect.signature(f).parameters.values()]
        for f in (cg, gabp.solve)
    )
    assert ours[: len(theirs)] == theirs


@pytest.mark.parametrize("matrix_type", TYPES)
@pytest.mark.parametrize("vector_type", TYPES)
def test_types_are_those_of_cg(matrix_type, vector_type):
    a, rhs = grid(10, 1, matrix_type), vector(100, vector_type)
    x, info = gabp.solve(a, rhs)
    assert (x.dtype, x.shape, info) == (cg(a, rhs)[0].dtype, (100,), 0)
    assert residual(a, x, rhs) <= 1e-5


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_format(layout, kind, dtype):
    a = grid(10, dtype=dtype)
    x, info = gabp.solve(getattr(sparse, f"{layout}_{kind}")(a), b, rtol=1e-12)
    assert info == 0
    np.testing.assert_allclose(x, np.linalg.solve(a.toarray(), b), atol=1e-8)


def test_awkward_arrays_are_read_and_left_alone():
    order = np.concatenate([np.tile(np.arange(s, e)[::-1], 2) for s, e in zip(A.indptr, A.indptr[1:])])
    a = sparse.csr_array((A.data[order] / 2, A.indices[order], 2 * A.indptr))
    a.indices, a.indptr = a.indices.astype(np.int64), a.indptr.astype(np.int64)
    strided = np.repeat(b.astype(">f8"), 2)[::2]
    guess = np.ones(100)
    for array in (a.data, a.indices, a.indptr, strided, guess):
        array.flags.writeable = False
    systems: list = [(a, strided), (A.toarray(), list(b)), (A.toarray().tolist(), b[:, None])]
    for matrix, rhs in systems:
        assert residual(A, gabp.solve(matrix, rhs, guess)[0], b) <= 1e-5
    assert (a.indices == A.indices[order]).all() and (guess == 1).all()


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_identity_rows(layout, dtype):
    a = grid(10).tolil()
    a[:10] = np.eye(10, 100)
    rhs = vector(100, dtype)
    assert residual(a, gabp.solve(a.asformat(layout), rhs)[0], rhs) <= 1e-5


@both
def test_limits_and_guesses(solve):
    assert solve(A, b, maxiter=2)[1] == 2
    x, info = solve(A, b, rtol=0, atol=1.0)
    assert info == 0 and 0.01 < np.linalg.norm(b - A @ x) <= 1
    exact = np.linalg.solve(A.toarray(), b)
    x, info = solve(A, b, exact, callback=pytest.fail)
    assert info == 0 and (x == exact).all()
    x, info = solve(A, 0 * b, b)
    assert info == 0 and not x.any()


@both
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex128])
def test_callback_sees_each_iterate(solve, dtype):
    a, rhs, seen = grid(10, dtype=dtype), vector(100, dtype), []
    x, _ = solve(a, rhs, maxiter=4, callback=lambda xk: seen.append(xk.copy()))
    assert len(seen) == 4 and seen[0].dtype == dtype
    assert residual(a, seen[-1], rhs) < residual(a, seen[0], rhs)
    np.testing.assert_array_equal(seen[-1], x)


@both
@pytest.mark.parametrize(
    "arguments", [(A[:, :99], b), (A, b[:99]), (A, np.ones((100, 2))), (A, b, b[:99]), (A, b[None, :])]
)
def test_bad_shapes(solve, arguments):
    with pytest.raises(ValueError):
        solve(*arguments)


@pytest.mark.parametrize(
    ("error", "words", "arguments"),
    [
        (TypeError, "entries", {"A": aslinearoperator(A)}),
        (TypeError, "numbers", {"b": ["1"] * 100}),
        (ValueError, "not symmetric", {"A": sparse.tril(A) + sparse.triu(A) * 2}),
        (ValueError, "not Hermitian", {"A": A * 1j}),
        (ValueError, "finite", {"b": b * np.nan}),
        (ValueError, "at least 0", {"rtol": -1}),
        (ValueError, "at least 0", {"maxiter": -1}),
        (ValueError, "gabp-cg", {"method": "gmres"}),
        (ValueError, "cpu or cuda", {"device": "tpu"}),
    ],
)
def test_bad_input(error, words, arguments):
    with pytest.raises(error, match=words):
        gabp.solve(**{"A": A, "b": b, **arguments})


def test_failures_are_never_zero():
    assert gabp.solve(grid(10, 0), np.ones(100))[1] < 0
    assert gabp.solve(A, b, maxiter=0)[1] > 0
    assert gabp.solve(A, b, rtol=1e-20)[1] > 0


def test_only_an_unset_rtol_accepts_the_rounding_floor():
    a, rhs = grid(10, 1e-3, np.float32), np.linspace(1, 2, 100, dtype=np.float32)
    x, info = gabp.solve(a, rhs)
    assert info == 0 and 1e-5 < residual(a, x, rhs) < 1e-3
    assert gabp.solve(a, rhs, rtol=1e-5)[1] > 0


def test_a_solution_beyond_float32_is_no_success():
    assert gabp.solve(np.array([[1e-30]], np.float32), np.array([1e30], np.float32))[1] != 0


def test_preconditioner_is_accepted_with_a_warning():
    with pytest.warns(UserWarning, match="ignores M"):
        assert residual(A, gabp.solve(A, b, M=sparse.eye(100))[0], b) <= 1e-5


@pytest.mark.parametrize("method", sorted(set(gabp.methods) - {"gabp-tree"}))
def test_every_method_solves_a_hermitian_system(method):
    a = grid(10, 2, np.complex128)
    x, info = gabp.solve(a, b, method=method)
    assert info == 0 and residual(a, x, b) <= 1e-5


def test_empty_system():
    x, info = gabp.solve(sparse.csr_array((0, 0)), [])
    assert (x.shape, info) == ((0,), 0)
