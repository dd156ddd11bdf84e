"""What a multilingual encoder adds to alignment."""
