"""The alignment models, and their training by expectation maximisation."""
