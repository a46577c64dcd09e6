"""Speed, memory and accuracy benchmarks, with each model in a separate process."""

from tourism_nlp.bench.contenders import Contender, sweep
from tourism_nlp.bench.results import Benchmark, Result
from tourism_nlp.bench.runner import measure, run
from tourism_nlp.bench.subject import LabelledTexts, Subject
from tourism_nlp.bench.workload import Workload

__all__ = [
    "Benchmark",
    "Contender",
    "LabelledTexts",
    "Result",
    "Subject",
    "Workload",
    "measure",
    "run",
    "sweep",
]
