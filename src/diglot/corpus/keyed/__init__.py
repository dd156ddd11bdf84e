"""Files that hold one language, and are paired with their source by key."""
