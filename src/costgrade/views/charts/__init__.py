"""Each function draws one chart from figures that a study has already worked out."""
