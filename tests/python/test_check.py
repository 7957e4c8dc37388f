"""gabp.check, against dense eigenvalues and real runs."""

from pathlib import Path

import numpy as np
import pytest
from scipy import io
from systems import grid

import gabp


def test_a_dominant_matrix():
    a = grid(6).toarray()
    check = gabp.check(a)
    scale = np.diag(a) ** -0.5
    walks = np.abs(np.eye(36) - scale[:, None] * a * scale)
    assert check.walk_summability_radius == pytest.approx(np.linalg.eigvalsh(walks).max())
    assert check.diagonally_dominant and check.walk_summable
    assert set(check.verdicts.values()) == {"converges"}


def test_a_matrix_that_needs_damping():
    a = io.mmread(Path(__file__).parents[2] / "matrices" / "d_needs_damping.mtx", spmatrix=False)
    b = np.arange(a.shape[0])
    check = gabp.check(a)
    assert (check.verdicts["sync"], check.verdicts["damped"]) == ("diverges", "converges")
    assert check.message_radius and check.message_radius > 1
    assert gabp.solve(a, b, method="gabp-sync")[1] != 0
    assert gabp.Solver(a, method="gabp-damped", damping=check.damping).solve(b)[1] == 0
    assert gabp.Solver(a, method=check.remedy, damping=check.damping).solve(b)[1] == 0


def test_a_zero_diagonal_has_no_radius():
    assert gabp.check([[0, 1], [1, 0]]).walk_summability_radius is None
