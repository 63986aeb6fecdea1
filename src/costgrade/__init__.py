"""Cost estimates from a handful of past programmes, and capability grades from fuzzy indicators."""

__version__ = "0.1.0"
