"""Least squares and the model builder, against NumPy's dense algebra."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import gabp


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_a_fit_agrees_with_numpy(form):
    rng = np.random.default_rng(1)
    H = rng.normal(size=(60, 15)) * (rng.random((60, 15)) < 0.4)
    z, weights = rng.normal(size=60), rng.random(60)
    precision = H.T @ (weights[:, None] * H) + 0.5 * np.eye(15)
    expected = np.linalg.solve(precision, H.T @ (weights * z))

    fit = gabp.least_squares(form(H), z, weights=weights, ridge=0.5, rtol=1e-12)
    assert_allclose(fit.x, expected, atol=1e-10)
    assert fit.misfit == pytest.approx(weights @ (z - H @ expected) ** 2)

    problem = gabp.LeastSquares(form(H), weights=weights, ridge=0.5)
    assert problem.solve(z, fit.x).iterations == 0
    found = problem.marginals(2 * z, method="exact", pairs=[(3, 7)])
    assert_allclose(found.covariances, [np.linalg.inv(precision)[3, 7]], atol=1e-10)
    assert found.means is not None
    assert_allclose(found.means, 2 * expected, atol=1e-10)
    assert_allclose(found.variances, np.diag(np.linalg.inv(precision)), rtol=1e-10)
    assert found.log_determinant == pytest.approx(np.linalg.slogdet(precision)[1], abs=1e-10)


def test_failures_and_bad_input_raise():
    with pytest.raises(gabp.NotSolvedError, match="unobservable") as caught:
        gabp.least_squares([[1, 0, 0], [0, 1, 1], [0, 2, 2]], [1, 2, 3])
    assert caught.value.undetermined in (1, 2)
    with pytest.raises(gabp.NotSolvedError, match=r"x\[1\]"):
        gabp.LeastSquares([[1, 0]]).marginals()
    with pytest.raises(ValueError, match="weight 1"):
        gabp.LeastSquares(np.eye(2), weights=[1, -1])
    with pytest.raises(ValueError, match="z has shape"):
        gabp.least_squares(np.eye(2), [1, 2, 3])
    with pytest.raises(TypeError, match="real numbers"):
        gabp.least_squares(np.eye(2), [1j, 2])


def test_a_chain_in_bulk_agrees_with_a_dense_inverse():
    rng = np.random.default_rng(2)
    steps = 30
    motion = np.array([[-1, -0.5, 1, 0], [0, -1, 0, 1]])
    noise = np.array([[0.3, 0.1], [0.1, 0.2]])
    sights, variance, seen = rng.normal(size=(steps, 2)), 1 + rng.random(steps), rng.normal(size=steps)

    model = gabp.Model()
    states = model.add_variables(steps, 2)
    model.add_prior(states[0], [0, 0], variance=[4, 9])
    model.add_measurements(np.c_[states[:-1], states[1:]], motion, np.zeros((steps - 1, 2)), covariance=noise)
    first = model.add_measurements(states, sights, np.zeros(steps), variance=variance)
    assert not model.solve().means.any()
    model.set_values(first, seen)
    beliefs = model.marginals()

    precision = sparse.block_diag([np.outer(s, s) / v for s, v in zip(sights, variance)]).toarray()
    precision[:2, :2] += np.diag([1 / 4, 1 / 9])
    for t in range(0, 2 * steps - 2, 2):
        precision[t : t + 4, t : t + 4] += motion.T @ np.linalg.solve(noise, motion)
    covariance = np.linalg.inv(precision)
    means = covariance @ (sights * (seen / variance)[:, None]).ravel()
    assert_allclose(beliefs.mean(states), means.reshape(steps, 2), atol=1e-10)
    blocks = np.einsum("titj->tij", covariance.reshape(steps, 2, steps, 2))
    assert_allclose(beliefs.covariance(states), blocks, atol=1e-10)
    assert_allclose(beliefs.covariance(3), blocks[3], atol=1e-10)


def test_a_model_refuses_bad_measurements_and_stays_usable():
    model = gabp.Model()
    level, place = model.add_variable(), model.add_variable(2)
    model.add_prior(level, 5, variance=2)
    with pytest.raises(ValueError, match="not positive definite"):
        model.add_prior(place, [0, 0], covariance=[[1, 2], [2, 1]])
    with pytest.raises(ValueError, match="jacobian has shape"):
        model.add_measurement([level, place], np.ones((3, 2)), [0, 0], variance=1)
    with pytest.raises(ValueError, match="jacobian has 1 columns"):
        model.add_measurements([place, place], np.ones((2, 1)), [0, 0], variance=1)
    with pytest.raises(ValueError, match="no variable 4294967296"):
        model.add_prior(2**32, 0, variance=1)
    with pytest.raises(gabp.NotSolvedError, match="variable 1"):
        model.solve()
    model.add_measurement([level, place], [[-1, 1, 0], [-1, 0, 1]], [1, 2], variance=1)
    beliefs = model.marginals()
    assert_allclose(beliefs.means, [5, 6, 7])
    assert_allclose(beliefs.covariance(place), [[3, 2], [2, 3]])
    with pytest.raises(ValueError, match="differ in dimension"):
        beliefs.mean([level, place])
    with pytest.raises(IndexError):
        beliefs.mean(-1)


def test_a_sparse_vector_is_refused_with_the_remedy():
    with pytest.raises(TypeError, match="weights is sparse.*diagonal"):
        gabp.least_squares(np.eye(2), [1, 2], weights=sparse.eye(2))
    with pytest.raises(TypeError, match="b is sparse.*toarray"):
        gabp.solve(np.eye(2), sparse.csr_array(np.ones((2, 1))))
