"""Links: how they are chosen, joined, read and scored."""
