"""The alternatives to tourism-nlp, each at its best settings and with none of our pipeline."""
