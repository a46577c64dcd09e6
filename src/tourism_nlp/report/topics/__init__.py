"""The specific, recurring problems of each place."""
