"""Cost methods: array mathematics, one method per file."""
