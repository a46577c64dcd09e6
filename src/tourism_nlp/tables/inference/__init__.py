"""Inference of headers, column roles, dates and ratings from cells."""
