import enum
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

def methods() -> dict[str, str]: ...
def check(matrix: Matrix, tolerance: float, threads: int, /) -> dict[str, Any]: ...
def compressed(start: NDArray[Any], index: NDArray[Any], value: NDArray[Any], by_columns: bool) -> Matrix: ...
def marginals(
    matrix: Matrix,
    b: NDArray[Any],
    method: str,
    accuracy: float,
    sum_to_zero: bool,
    pairs: NDArray[Any],
    tolerance: float | None,
    seed: int,
    threads: int,
) -> dict[str, Any]: ...

class Options:
    def __init__(
        self,
        method: str,
        device: str,
        threads: int,
        expected_solves: int,
        damping: float | None,
        relaxation: float | None,
        reweighting: float | None,
        loading: float | None,
    ) -> None: ...

class Matrix:
    def as_complex(self) -> Matrix: ...

class Change(enum.Enum):
    set_b = ...
    add_b = ...
    set_a = ...
    add_a = ...
    connect = ...
    disconnect = ...

class LocalSolver:
    def __init__(self, matrix: Matrix, b: NDArray[Any], options: Options, guess: NDArray[Any], /) -> None: ...
    def apply(self, kind: Change, i: int, j: int, value: complex, /) -> None: ...
    def solve(
        self, tolerance: float, strict: bool, max_iterations: int | None, time_limit: float | None
    ) -> dict[str, Any]: ...
    def x(self) -> NDArray[Any]: ...
    def b(self) -> NDArray[Any]: ...
    def touched(self) -> NDArray[Any]: ...

class Solver:
    def __init__(self, matrix: Matrix, options: Options, /) -> None: ...
    def solve(
        self,
        b: NDArray[Any],
        x: NDArray[Any],
        from_guess: bool,
        tolerance: float,
        strict: bool,
        max_iterations: int | None,
        time_limit: float | None,
        callback: Callable[[bytearray], object] | None,
    ) -> dict[str, Any]: ...
    def precondition(self, r: NDArray[Any], z: NDArray[Any]) -> None: ...
    def update(self, matrix: Matrix, /) -> None: ...
    def share(self) -> Solver: ...
    def summary(self) -> str: ...

class RectangularMatrix: ...

def rectangular(
    start: NDArray[Any], index: NDArray[Any], value: NDArray[Any], by_columns: bool, width: int, /
) -> RectangularMatrix: ...

class LeastSquares:
    def __init__(
        self, h: RectangularMatrix, weights: NDArray[Any], ridge: float, options: Options, /
    ) -> None: ...
    def solve(
        self,
        z: NDArray[Any],
        x: NDArray[Any],
        from_guess: bool,
        tolerance: float,
        strict: bool,
        max_iterations: int | None,
        time_limit: float | None,
        /,
    ) -> dict[str, Any]: ...
    def marginals(
        self,
        z: NDArray[Any],
        method: str,
        accuracy: float,
        pairs: NDArray[Any],
        seed: int,
        tolerance: float,
        strict: bool,
        /,
    ) -> dict[str, Any]: ...
    def summary(self) -> str: ...

class Model:
    def __init__(self, options: Options, /) -> None: ...
    def add_variables(self, count: int, dimension: int, /) -> int: ...
    def add(
        self,
        count: int,
        variables: NDArray[Any],
        jacobian: NDArray[Any],
        value: NDArray[Any],
        variance: NDArray[Any],
        covariance: NDArray[Any],
        /,
    ) -> int: ...
    def width(self, variables: NDArray[Any], /) -> int: ...
    def set_values(self, first: int, values: NDArray[Any], /) -> None: ...
    def solve(
        self, tolerance: float, strict: bool, max_iterations: int | None, time_limit: float | None, /
    ) -> dict[str, Any]: ...
    def marginals(
        self, method: str, accuracy: float, seed: int, tolerance: float, strict: bool, /
    ) -> dict[str, Any]: ...
    def sizes(self) -> tuple[int, int]: ...
