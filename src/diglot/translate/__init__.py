"""Whole files: pre-translation, match analysis, and merging of memories."""
