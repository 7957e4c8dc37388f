"""Python: smooth a noisy image with gaps, and draw how uncertain each pixel is.

Usage: smooth_image.py [PICTURE.png]
"""

import sys

import numpy as np
from PIL import Image
from scipy import sparse

import gabp

side = 200
noise = 0.15  # The standard deviation of a measured pixel.
roughness = 0.03  # That of the step between two neighbours, where there is no edge.

random = np.random.default_rng(1)
u, v = np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side))
image = (0.2 + 0.2 * u + 0.5 * (np.hypot(u - 0.4, v - 0.42) < 0.27)).ravel()
gap = ((abs(u - 0.75) < 0.12) & (abs(v - 0.8) < 0.1)).ravel()
seen = (random.random(image.size) < 0.9 - 0.7 * u.ravel()) & ~gap  # Ever fewer pixels to the right.
measured = seen * (image + noise * random.standard_normal(image.size))

step = sparse.diags([-1.0, 1.0], [0, 1], shape=(side - 1, side))
steps = sparse.vstack([sparse.kron(sparse.eye(side), step), sparse.kron(step, sparse.eye(side))])

# Each round lets the steps be larger where the last one found an edge.
stiffness = np.full(steps.shape[0], 1 / (3 * roughness) ** 2)
for _ in range(6):
    A = steps.T @ sparse.diags(stiffness) @ steps + sparse.diags(seen / noise**2)
    x, _ = gabp.solve(A, measured / noise**2)
    stiffness = 1 / (roughness**2 / 4 + (steps @ x) ** 2)

found = gabp.marginals(A, measured / noise**2)
assert found.means is not None
deviation = np.sqrt(found.variances)
in_gap, where_seen = np.median(deviation[gap]), np.median(deviation[seen])

error = np.sqrt(np.mean((found.means - image) ** 2))
print(f"{found.method}: root mean square error {error:.3f}, down from {noise}")
print(f"standard deviation {in_gap:.4f} in the gap, {where_seen:.4f} where seen")
assert error < noise / 3 and in_gap > where_seen

if len(sys.argv) > 1:
    panels = [measured, found.means, np.interp(deviation, np.percentile(deviation, [0, 99]), [0, 1])]
    picture = np.hstack([panel.reshape(side, side) for panel in panels])
    Image.fromarray((255 * picture.clip(0, 1)).astype(np.uint8)).save(sys.argv[1], optimize=True)
