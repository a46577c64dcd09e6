"""What file handling costs `predict`: time beside the model's, time for wide tables, and memory.

    python benchmarks/file_io.py --data DIR [--model electra-zh]

DIR holds zh-attractions/train.parquet. Run it on an idle Linux or macOS machine.
"""

import argparse
import json
import multiprocessing
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).parent / "results" / "files.json"
PARTS = ("overhead", "columns", "memory")
# Its own time is small, and its memory does not depend on the number of rows.
FAST_MODEL = "mi-zh"


def run_in_subprocess(function: Callable[..., Any], *arguments: Any) -> Any:
    """A child's peak memory starts at its parent's, so this process must stay small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write_input(data: Path, row_count: int, path: Path) -> None:
    """Write real reviews, repeated if necessary with a suffix that keeps them distinct."""
    import polars as pl

    from tourism_nlp.tables import write_table

    reviews = pl.read_parquet(data / "zh-attractions" / "train.parquet")
    reviews = reviews.select("place", "date", "rating", "text").sample(
        fraction=1, shuffle=True, seed=0
    )
    index = pl.int_range(row_count, eager=True)
    suffix = (index // reviews.height).cast(pl.String).replace("0", "")
    table = reviews[index % reviews.height].with_columns(pl.col("text") + suffix, id=index)
    if path.suffix == ".parquet":
        table.write_parquet(path)
    else:
        write_table(table, path)


def time_model(model: str, path: Path) -> float:
    """Return the seconds from strings in memory to predictions, with the model loaded."""
    import tourism_nlp
    from tourism_nlp.tables import read_reviews

    texts = read_reviews(path).texts
    pipeline = tourism_nlp.load(model)
    pipeline.analyze(texts[:10])
    start = time.perf_counter()
    pipeline.analyze(texts)
    return time.perf_counter() - start


def run_predict(path: Path, model: str) -> tuple[float, float]:
    """Return the seconds and peak megabytes of `predict`, writing the format that it reads."""
    arguments = ["predict", str(path), "-m", model, "-o", str(path.with_stem("output"))]
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([sys.executable, "-m", "tourism_nlp", *arguments], stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(arguments)} failed:\n{log.read().decode(errors='replace')}")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6


class Benchmark:
    """The measurements, on files created in `directory`."""

    def __init__(self, options: argparse.Namespace, directory: Path) -> None:
        self.options, self.directory = options, directory

    def get_input(self, row_count: int, suffix: str) -> Path:
        """Return an input file, which is created on first use."""
        path = self.directory / f"{row_count}.{suffix}"
        if not path.exists():
            run_in_subprocess(write_input, self.options.data, row_count, path)
        return path

    def measure_overhead(self) -> dict[str, Any]:
        """The fraction that `predict` adds to the model's time, after a one-row run's start-up."""
        row_count, model, formats = self.options.rows, self.options.model, self.options.formats

        def time_predict(row_count: int, suffix: str) -> float:
            return run_predict(self.get_input(row_count, suffix), model)[0]

        jobs = {
            "model": partial(
                run_in_subprocess, time_model, model, self.get_input(row_count, "csv")
            ),
            "start_up": partial(time_predict, 1, "csv"),
            **{suffix: partial(time_predict, row_count, suffix) for suffix in formats},
        }
        # The jobs alternate, so that a change in the machine's speed affects them all.
        rounds = [{name: job() for name, job in jobs.items()} for _ in range(self.options.repeats)]
        seconds = {name: statistics.median(times[name] for times in rounds) for name in jobs}
        added = {f: (seconds[f] - seconds["start_up"]) / seconds["model"] - 1 for f in formats}
        return {"model": Path(model).name, "rows": row_count, "seconds": seconds, "added": added}

    def measure_columns(self) -> dict[str, Any]:
        """The seconds for 200 rows, by the number of columns."""
        seconds = {}
        for column_count in (1_600, 16_000):
            path = self.directory / "wide.csv"
            with path.open("w", encoding="utf-8") as file:
                print("text", *(f"c{index}" for index in range(column_count)), sep=",", file=file)
                for row in range(200):
                    cells = (str(row * index % 97) for index in range(column_count))
                    print(",".join(["很好", *cells]), file=file)
            seconds[column_count] = run_predict(path, FAST_MODEL)[0]
        return {"model": FAST_MODEL, "seconds": seconds}

    def measure_memory(self) -> dict[str, Any]:
        """The peak resident memory for CSV, by the number of rows."""
        sizes = (100_000, 1_000_000)
        peaks = {size: run_predict(self.get_input(size, "csv"), FAST_MODEL)[1] for size in sizes}
        return {"model": FAST_MODEL, "megabytes": peaks, "ratio": peaks[sizes[1]] / peaks[sizes[0]]}


def main() -> None:
    """Measure, print and save. Parts that are not run keep their earlier results."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="electra-zh", help="for the overhead")
    parser.add_argument("--rows", type=int, default=50_000, help="for the overhead")
    parser.add_argument("--repeats", type=int, default=3, help="for the overhead")
    parser.add_argument("--formats", nargs="+", choices=("csv", "parquet", "xlsx"), default=["csv"])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--output", type=Path, default=RESULTS)
    options = parser.parse_args()
    earlier = json.loads(options.output.read_bytes()) if options.output.exists() else {}
    results = {part: earlier[part] for part in PARTS if part in earlier}
    environment = {
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "python": platform.python_version(),
    }
    options.output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        benchmark = Benchmark(options, Path(directory))
        for part in options.only:
            results[part] = environment | getattr(benchmark, f"measure_{part}")()
            print(part, json.dumps(results[part], indent=2), flush=True)
            options.output.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
