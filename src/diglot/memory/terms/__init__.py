"""A glossary, drawn from a translation memory."""
