"""The working tree against an earlier release, interleaved in one run."""

import json
import os
import statistics
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from timing.context import Context, Measure, Section
from tourism_nlp import InputError, bench
from tourism_nlp.bench import Subject, Workload

_REVIEW_COUNTS = {"electra-zh": 3000, "electra-es": 600, "mi-zh": 60_000, "mi-es": 24_000}
"""With `--quick`; about one second per round of 0.1.0's slower method."""

_COLD_START_ROUNDS = 5


def _find_interpreters(context: Context) -> dict[str, str]:
    """Return the interpreters of the working tree and of `--baseline`, which must differ."""
    if context.baseline is None:
        raise InputError("Give --baseline: an interpreter that has the earlier release installed.")
    baseline = context.baseline
    baseline = baseline / ".venv" / "bin" / "python" if baseline.is_dir() else baseline
    if not baseline.is_file():
        raise InputError(f"There is no interpreter at {baseline}. Check --baseline.")
    interpreters = {"current": sys.executable, "baseline": str(baseline.absolute())}
    code = "import tourism_nlp; print(tourism_nlp.__file__)"
    paths = {
        subprocess.check_output([python, "-P", "-c", code], env=_get_environment())
        for python in interpreters.values()
    }
    if len(paths) == 1 and not context.tiny:
        raise InputError(f"{baseline} imports the working tree, not an earlier release.")
    return interpreters


def _get_environment() -> dict[str, str]:
    # 0.1.0 does not turn off ONNX Runtime's telemetry itself.
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return inherited | {"ORT_DISABLE_TELEMETRY": "1"}


def prepare_throughput(context: Context) -> Measure:
    """`predict` and `aspects` of the ready models that both releases have."""
    interpreters = _find_interpreters(context)

    def measure() -> Section:
        rows = []
        for model, count in _REVIEW_COUNTS.items():
            size = 6 if context.tiny else count if context.quick else 3 * count
            workload = context.build_workload(model[-2:], size)
            rows += _compare_model(model, workload, interpreters)
        method = (
            "Each release runs its own ready model in its own process, on the CPU. They alternate "
            "on the same reviews, and each rate is the median of three rounds after a warm-up."
        )
        return Section(method, rows)

    return measure


def _compare_model(
    model: str, workload: Workload, interpreters: dict[str, str]
) -> list[dict[str, Any]]:
    script = Path(__file__).with_name("release_worker.py")
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    rows = []
    with ExitStack() as stack:
        workers = {
            release: stack.enter_context(
                subprocess.Popen([python, "-P", script], env=_get_environment(), **pipes)
            )
            for release, python in interpreters.items()
        }

        def measure_rate(release: str, method: str, texts: list[str]) -> float:
            print(json.dumps([model, method, texts]), file=workers[release].stdin, flush=True)
            if not (seconds := workers[release].stdout.readline()):
                raise InputError(f"{model}.{method} failed in the {release} release.")
            return len(texts) / float(seconds)

        for method in ("predict", "aspects"):
            rates: dict[str, list[float]] = {release: [] for release in workers}
            for texts, release in product([workload.warm_up_texts, *workload.rounds], workers):
                rates[release].append(measure_rate(release, method, texts))
            current, baseline = (statistics.median(values[1:]) for values in rates.values())
            rows.append(
                {
                    "model": model,
                    "method": method,
                    "reviews": len(workload.timed_texts),
                    "reviews_per_second": round(current),
                    "baseline_reviews_per_second": round(baseline),
                    "ratio": round(current / baseline, 2),
                }
            )
    return rows


@dataclass(kw_only=True)
class Script(Subject):
    """A new process of the interpreter `python`, which runs `code` with the texts as arguments."""

    python: str
    code: str

    def run(self, texts: list[str]) -> None:
        command = [self.python, "-P", "-c", self.code, *texts]
        subprocess.run(command, check=True, env=_get_environment())


def prepare_cold_start(context: Context) -> Measure:
    """From process start to the first label and exit, in both releases."""
    interpreters = _find_interpreters(context)

    def measure() -> Section:
        rows = []
        for model in _REVIEW_COUNTS:
            code = f"import sys, tourism_nlp; tourism_nlp.load({model!r}).predict(sys.argv[1])"
            scripts = {name: Script(python=path, code=code) for name, path in interpreters.items()}
            first, *texts = context.build_workload(model[-2:]).timed_texts[: _COLD_START_ROUNDS + 1]
            run = bench.measure(scripts, Workload([first], [[text] for text in texts]))
            current, baseline = (1 / result.reviews_per_second for result in run.results)
            rows.append(
                {
                    "model": model,
                    "seconds": round(current, 3),
                    "baseline_seconds": round(baseline, 3),
                    "ratio": round(baseline / current, 2),
                }
            )
        method = (
            "A new interpreter loads a ready model, labels one review and exits, with its files in "
            f"the page cache. The median of {_COLD_START_ROUNDS} alternating runs."
        )
        return Section(method, rows)

    return measure
