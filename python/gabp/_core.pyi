from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

def methods() -> dict[str, str]: ...
def check(matrix: Matrix, tolerance: float, threads: int, /) -> dict[str, Any]: ...
def compressed(start: NDArray[Any], index: NDArray[Any], value: NDArray[Any], by_columns: bool) -> Matrix: ...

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
