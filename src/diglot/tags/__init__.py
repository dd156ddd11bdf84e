"""Tags and placeholders, carried from a source onto its translation."""
