"""What importing the package brings in."""

import subprocess
import sys

import pytest

import gabp


def test_a_solve_imports_only_what_it_needs():
    code = "import gabp, sys; gabp.solve([[2.0]], [1.0]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    ours = {name for name in loaded.stdout.split() if name.startswith("gabp.")}
    assert ours == {"gabp._core", "gabp._arrays", "gabp._result", "gabp._solver"}


def test_every_public_name_is_there():
    assert set(gabp.__all__) <= set(dir(gabp))
    assert all(getattr(gabp, name).__name__ == name for name in gabp.__all__ if name != "methods")
    assert gabp.__version__[0].isdigit()
    with pytest.raises(AttributeError, match="no attribute 'import_matrix'"):
        _ = gabp.import_matrix
