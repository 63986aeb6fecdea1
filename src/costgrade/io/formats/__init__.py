"""From bytes to cells: each file format, and numbers and units as they are written."""
