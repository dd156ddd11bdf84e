"""Pretrained encoders. Needs the `neural` extra."""
