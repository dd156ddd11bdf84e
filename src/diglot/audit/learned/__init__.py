"""The checks that need what the aligner has learned."""
