"""From files to segment pairs, and from raw text to tokens."""
