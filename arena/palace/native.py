"""Hints for mypyc, which must mean nothing where the source runs as it is."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mypy_extensions import i64, mypyc_attr
else:
    i64 = int  # compiled, an integer that is known to fit in a machine word

    def mypyc_attr(**_):
        return lambda kind: kind


__all__ = ["i64", "mypyc_attr"]
