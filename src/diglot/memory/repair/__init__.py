"""Near matches, changed where their source differs from the one to translate."""
