"""What the XML formats share: a stream of units, and segments with inline codes."""
