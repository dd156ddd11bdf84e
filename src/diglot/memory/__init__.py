"""What takes several engines at once: the model of a whole translation memory."""
