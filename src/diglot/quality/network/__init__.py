"""The encoder, the head on it, and what passes between them."""
