"""Byte-pair merges."""
