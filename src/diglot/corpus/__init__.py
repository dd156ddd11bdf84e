"""Corpora: from files to units and pairs, and back into the same files."""
