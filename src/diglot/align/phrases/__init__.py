"""Phrase tables, from aligned text."""
