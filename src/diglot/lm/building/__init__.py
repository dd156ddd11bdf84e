"""From text to a smoothed model."""
