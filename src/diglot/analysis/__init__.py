"""Measures that need two engines."""
