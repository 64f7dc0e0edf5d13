"""Keep NumPy's linear algebra on one thread while a lesson or `diagnose` runs.

The lessons' matrices are small, so more threads gain little. They wait for one another by
spinning, and that makes a lesson several times slower whenever another process is using a core.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

# NumPy has no call for this. Its wheels carry OpenBLAS, which can be reached through NumPy's core.
_core = ctypes.CDLL(import_module("numpy._core._multiarray_umath").__file__)
_get_threads = getattr(_core, "scipy_openblas_get_num_threads64_", None)
_set_threads = getattr(_core, "scipy_openblas_set_num_threads64_", None)


def is_on_one_thread() -> bool:
    return _get_threads is not None and _get_threads() == 1


@contextmanager
def one_thread() -> Iterator[None]:
    """Use one thread within the block. With another build of NumPy, do nothing."""
    if _get_threads is None or _set_threads is None:
        yield
        return
    before = _get_threads()
    _set_threads(1)
    try:
        yield
    finally:
        _set_threads(before)
