"""The exact top k words after a history."""
