"""Finding the wrong pairs of a translation memory."""
