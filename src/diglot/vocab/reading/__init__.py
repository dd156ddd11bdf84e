"""Source trees as training text."""
