"""What a string is: its message, its tokens, its folded form, its script and its language."""
