"""Files that are open for translation: their units, the work on them, and the files back."""
