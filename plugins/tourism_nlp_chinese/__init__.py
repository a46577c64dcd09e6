"""The Chinese language: preprocessors, lexicons, clauses and aspect words."""
