"""Tables and figures of experiment results."""
