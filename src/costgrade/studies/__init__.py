"""Whole jobs: inputs in, one frozen result out."""
