"""The Spanish language: preprocessors, lexicons, clauses and aspect words."""
