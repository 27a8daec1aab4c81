"""Readers for data files: tables of numbers, and labelled examples."""

from .examples import Examples, ExampleSource, read_examples
from .layout import TableLayout
from .tables import NumberTable, read_numbers

__all__ = [
    "ExampleSource",
    "Examples",
    "NumberTable",
    "TableLayout",
    "read_examples",
    "read_numbers",
]
