"""Blocks as text, HTML, SVG and workbooks. Nothing here knows any study."""
