"""Held-out scores and diagnostics."""
