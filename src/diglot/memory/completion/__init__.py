"""The next words of a translation, given its source."""
