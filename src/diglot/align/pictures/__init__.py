"""Alignments drawn as grids."""
