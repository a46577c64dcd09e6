"""The sections of `benchmarks/speed.py`. Each `prepare_*` returns a function that measures."""
