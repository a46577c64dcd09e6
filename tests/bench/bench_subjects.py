"""Subjects for the harness's tests. Workers import them from here."""

import json
import os
import time
from dataclasses import dataclass

from tourism_nlp.bench import Subject


@dataclass(kw_only=True)
class Recorder(Subject):
    """Logs every call. It labels a text by whether its length is even."""

    log: str
    tag: str
    seconds_per_text: float = 0.0

    def run(self, texts):
        print("a library's log line")
        time.sleep(self.seconds_per_text * len(texts))
        threads = os.environ["OMP_NUM_THREADS"], os.environ["RAYON_NUM_THREADS"]
        with open(self.log, "a", encoding="utf-8") as file:  # noqa: PTH123
            print(json.dumps([self.tag, os.getpid(), threads, texts]), file=file)
        return ["even" if len(text) % 2 == 0 else "odd" for text in texts]


@dataclass(kw_only=True)
class Broken(Subject):
    failure: str

    def run(self, texts):
        if self.failure == "exit":
            os._exit(3)
        if self.failure == "raise":
            raise KeyError("lost")
        return [None] * (len(texts) if self.failure == "withhold" else 1)
