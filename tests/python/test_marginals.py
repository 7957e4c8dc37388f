import numpy as np
import pytest
from scipy import sparse
from systems import grid, vector

import gabp


@pytest.mark.parametrize("a_type", [np.float64, np.float32, np.complex128])
@pytest.mark.parametrize("b_type", [np.int64, np.complex128])
@pytest.mark.parametrize("shape", [(81,), (81, 3), (81, 0)])
def test_exact_marginals_agree_with_numpy(a_type, b_type, shape):
    A = grid(9, dtype=a_type)
    dense = A.toarray().astype(np.complex128)
    inverse = np.linalg.inv(dense)
    b = vector(np.prod(shape), b_type).reshape(shape)
    pairs = np.array([(0, 1), (80, 3), (5, 5)])
    found = gabp.marginals(A, b, method="exact", pairs=pairs)
    assert found.exact and found.method == "junction-tree"
    assert found.means is not None and found.means.shape == shape
    np.testing.assert_allclose(found.means, inverse @ b, rtol=1e-10)
    np.testing.assert_allclose(found.variances, inverse.diagonal().real, rtol=1e-10)
    np.testing.assert_allclose(found.covariances, inverse[tuple(pairs.T)], rtol=1e-10)
    assert found.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1], abs=1e-10)


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_sampling_states_its_errors(dtype):
    A = grid(20, dtype=dtype)
    found = gabp.marginals(A, method="sampling", accuracy=0.02, seed=7)
    error = np.mean(abs(found.variances / np.linalg.inv(A.toarray()).diagonal().real - 1))
    assert not found.exact and found.means is None
    assert 0 < error <= found.variance_error <= 0.02
    assert abs(found.log_determinant - np.linalg.slogdet(A.toarray())[1]) <= found.log_determinant_error


def test_a_laplacian_needs_the_condition():
    A = grid(6, shift=0)
    with pytest.raises(np.linalg.LinAlgError, match="sum-to-zero"):
        gabp.marginals(A)
    found = gabp.marginals(A, sum_to_zero=True)
    np.testing.assert_allclose(found.variances, np.linalg.pinv(A.toarray(), 1e-10).diagonal(), rtol=1e-10)


def test_an_empty_matrix_has_no_variances():
    found = gabp.marginals(sparse.csr_array((0, 0)), [])
    assert found.variances.shape == (0,) and found.log_determinant == 0


@pytest.mark.parametrize(
    "arguments",
    [
        {"b": np.ones(8)},
        {"pairs": [(0, 2**32)]},
        {"pairs": [0, 1]},
        {"accuracy": 0},
        {"method": "bethe"},
        {"seed": -1},
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(ValueError):
        gabp.marginals(grid(2), **arguments)
