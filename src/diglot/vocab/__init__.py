"""Reversible vocabulary reduction for code and text."""
