"""Linear interpolation of models."""
