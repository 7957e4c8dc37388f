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


def as_vector(values: ArrayLike, size: int, name: str) -> Vector:
    """Takes the shapes (size,) and (size, 1)."""
    array = np.asarray(values)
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


def import_matrix(A: MatrixLike) -> Imported:
    """Reads compressed rows and columns in place, and converts the other formats first."""
    if hasattr(A, "matvec"):
        raise TypeError("A is a linear operator, and gabp needs the entries; pass a sparse or dense matrix")
    a: Any = A if sparse.issparse(A) else np.asarray(A)
    dtype = working_type(a.dtype, "A")
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise ValueError(f"A has shape {a.shape}; it must be a square matrix")
    if not sparse.issparse(a):
        a = sparse.csr_array(a.astype(dtype, copy=False))
    elif a.format not in ("csr", "csc"):
        a = a.tocsr()
    index = np.dtype(np.int32 if a.indptr.dtype == a.indices.dtype == np.int32 else np.int64)
    matrix = _core.compressed(
        contiguous(a.indptr, index),
        contiguous(a.indices, index),
        contiguous(a.data, dtype),
        a.format == "csc",
    )
    return Imported(matrix, a.shape[0], a.nnz, dtype)
