"""Mutual-information classifiers and the ready mi models."""
