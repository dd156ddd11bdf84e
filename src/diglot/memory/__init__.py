"""`TranslationModel`: stored pairs, matches, concordance and completion."""
