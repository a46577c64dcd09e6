"""Time a model's methods in this interpreter's release, using only the API of 0.1.0.

Each line of stdin is JSON `[model, method, texts]`; each line of stdout is the duration in seconds.
"""

import functools
import json
import sys
import time

import tourism_nlp

load_model = functools.cache(lambda name: tourism_nlp.load(name, "cpu"))

for line in sys.stdin:
    name, method_name, texts = json.loads(line)
    method = getattr(load_model(name), method_name)
    start_time = time.perf_counter()
    method(texts)
    print(time.perf_counter() - start_time, flush=True)
