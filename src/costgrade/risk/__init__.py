"""Cost risk simulation."""
