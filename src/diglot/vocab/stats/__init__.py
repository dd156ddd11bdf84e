"""What each step of a codec buys."""
