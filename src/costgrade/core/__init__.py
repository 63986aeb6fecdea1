"""Errors, notices, text and arrays, which every layer uses."""
