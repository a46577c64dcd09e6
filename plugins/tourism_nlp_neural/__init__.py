"""Convolutional and recurrent word models, Word2Vec and feature words."""
