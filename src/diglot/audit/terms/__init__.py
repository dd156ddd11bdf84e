"""Translations that go against a glossary. This needs no model."""
