"""The one parser of messages: text with placeholders, tags, and plural or select branches."""
