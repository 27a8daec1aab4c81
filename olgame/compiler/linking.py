"""A code library that is only ever inlined into another.

numba optimises and assembles every function together with all that it calls, so a method five
calls deep is built six times. Only the entry point is ever run, and skipping the rest saves a
third to a half of the time to compile.
"""

from typing import Any

from numba.core import codegen


class LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Its function gets no Python environment, so it may not print or enter object mode."""

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
