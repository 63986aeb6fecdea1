"""Cloud-model grading: array mathematics."""
