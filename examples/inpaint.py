"""Python: restore an image from 2% of its pixels, as the smoothest one that agrees with them."""

import numpy as np
from scipy import sparse

import gabp

side = 300
u, v = np.meshgrid(np.linspace(0, 6, side), np.linspace(0, 6, side))
image = (np.sin(u) * np.cos(v)).ravel()
seen = np.random.default_rng(1).random(image.size) < 0.02

step = sparse.diags([-1.0, 1.0], [0, 1], shape=(side - 1, side))
A = sparse.kronsum(step.T @ step, step.T @ step) + sparse.diags(100.0 * seen)
b = 100.0 * seen * image

x, info = gabp.solve(A, b, rtol=1e-8)  # Was scipy.sparse.linalg.cg.

error = np.sqrt(np.mean((x - image) ** 2))
print(f"root mean square error {error:.3f}")
assert info == 0 and error < 0.05
