"""COMET's checkpoints and training files."""
