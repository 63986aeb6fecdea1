"""Just enough SVG for the charts: no ids, no style attributes and no shared state."""
