"""Labelled spans, carried from sources onto their translations."""
