"""The English language: its preprocessor, clauses and aspect words."""
