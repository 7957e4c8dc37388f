"""The caller's matrices and vectors in the core's types, copied only where they must be."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from . import _core

MatrixLike: TypeAlias = "sparse.sparray | sparse.spmatrix | ArrayLike"
Vector: TypeAlias = NDArray[Any]


def working_type(dtype: np.dtype[Any], name: str) -> np.dtype[Any]:
    """Single precision stays single, and all other numbers become double."""
    if dtype.kind not in "biufc":
        raise TypeError(f"{name} has dtype {dtype}; it must hold numbers")
    if dtype.char in "fF":
        return np.dtype(dtype.char)
    return np.dtype(np.complex128 if dtype.kind == "c" else np.float64)


def contiguous(array: Vector, dtype: np.dtype[Any]) -> Vector:
    """The array itself if the core can read it as it is."""
    result = np.ascontiguousarray(array, dtype)
    return result if result.flags.aligned else result.copy()


def _dense(values: ArrayLike, name: str) -> Vector:
    if sparse.issparse(values):
        raise TypeError(f"{name} is sparse; give a dense array, from its toarray() or diagonal()")
    return np.asarray(values)


def as_vector(values: ArrayLike, size: int, name: str) -> Vector:
    """Takes the shapes (size,) and (size, 1)."""
    array = _dense(values, name)
    dtype = working_type(array.dtype, name)
    if array.shape not in ((size,), (size, 1)):
        raise ValueError(
            f"{name} has shape {array.shape}, but A has {size} rows; give ({size},) or ({size}, 1)"
        )
    return contiguous(array.reshape(size), dtype)


@dataclass(frozen=True)
class Imported:
    """A checked copy of the caller's matrix."""

    matrix: _core.Matrix
    size: int
    stored: int
    dtype: np.dtype[Any]


def _with_entries(matrix: MatrixLike, name: str) -> Any:
    if hasattr(matrix, "matvec"):
        raise TypeError(
            f"{name} is a linear operator, and gabp needs the entries; pass a sparse or dense matrix"
        )
    return matrix if sparse.issparse(matrix) else np.asarray(matrix)


def _compressed(a: Any, dtype: np.dtype[Any]) -> tuple[Vector, Vector, Vector, bool]:
    """Reads compressed rows and columns in place, and converts the other formats first."""
    if not sparse.issparse(a):
        a = sparse.csr_array(a.astype(dtype, copy=False))
    elif a.format not in ("csr", "csc"):
        a = a.tocsr()
    index = np.dtype(np.int32 if a.indptr.dtype == a.indices.dtype == np.int32 else np.int64)
    return (
        contiguous(a.indptr, index),
        contiguous(a.indices, index),
        contiguous(a.data, dtype),
        a.format == "csc",
    )


def import_matrix(A: MatrixLike) -> Imported:
    """For a symmetric or Hermitian matrix."""
    a = _with_entries(A, "A")
    dtype = working_type(a.dtype, "A")
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise ValueError(f"A has shape {a.shape}; it must be a square matrix, or go to gabp.least_squares")
    start, index, value, by_columns = _compressed(a, dtype)
    return Imported(_core.compressed(start, index, value, by_columns), a.shape[0], int(start[-1]), dtype)


def _require_real(dtype: np.dtype[Any], name: str) -> None:
    if dtype.kind not in "biuf":
        raise TypeError(f"{name} has dtype {dtype}; it must hold real numbers")


def as_real(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Keeps the shape, even that of a number."""
    array = _dense(values, name)
    _require_real(array.dtype, name)
    return contiguous(array, np.dtype(np.float64)).reshape(array.shape)


def import_rectangular(H: MatrixLike) -> tuple[_core.RectangularMatrix, tuple[int, int]]:
    """A checked copy of a real matrix of any shape, and that shape."""
    h = _with_entries(H, "H")
    _require_real(h.dtype, "H")
    if h.ndim != 2 or max(h.shape) >= 2**31:
        raise ValueError(f"H has shape {h.shape}; it must be a matrix, with under 2**31 rows and columns")
    start, index, value, by_columns = _compressed(h, np.dtype(np.float64))
    return _core.rectangular(start, index, value, by_columns, h.shape[0 if by_columns else 1]), h.shape
