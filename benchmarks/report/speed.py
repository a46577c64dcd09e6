"""Time `report` beside `predict` on the same file, and the opening of its page in Chromium.

python benchmarks/report/speed.py --data DIR [--rows 50000 --rows 500000] [--model NAME]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from playwright.sync_api import sync_playwright

RESULT_PATH = Path(__file__).parents[1] / "results" / "report-speed.json"


def write_reviews(data_directory: Path, row_count: int, path: Path) -> None:
    """Write `row_count` distinct Chinese reviews. Each repeat of the source gets a suffix."""
    source = pl.read_parquet(data_directory / "zh-attractions" / "train.parquet")
    source = source.select("place", "date", "rating", "text").sample(
        fraction=1, shuffle=True, seed=0
    )
    copies = [
        source.with_columns(pl.col("place", "text") + (f" {index}" if index else ""))
        for index in range(-(-row_count // source.height))
    ]
    pl.concat(copies).head(row_count).write_csv(path)


def time_command(*arguments: str | Path) -> dict[str, float]:
    """Run `tourism-nlp` with `arguments`, and return its wall time, CPU time and peak memory."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "tourism_nlp", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tourism-nlp {arguments[0]} failed with status {status}.")
    return {
        "seconds": round(time.perf_counter() - start, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_megabytes": round(usage.ru_maxrss / 1024),
    }


def time_page(path: Path) -> dict[str, float]:
    """Return the page's size, and the seconds until it is drawn and until a click shows reviews."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate("new Promise(requestAnimationFrame)")
        opened = time.perf_counter()
        page.click("#sentiment .link")
        page.wait_for_selector(".reviews li")
        return {
            "megabytes": round(path.stat().st_size / 1e6, 1),
            "open_seconds": round(opened - start, 2),
            "first_click_seconds": round(time.perf_counter() - opened, 2),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the data directory")
    parser.add_argument("--rows", type=int, action="append", help="by default, 50000")
    parser.add_argument("--model", help="a ready model or a directory; by default, the language's")
    parser.add_argument("--output", type=Path, default=RESULT_PATH)
    options = parser.parse_args()
    model_arguments = ["-m", options.model] if options.model else []
    results = {}
    for row_count in options.rows or [50_000]:
        with tempfile.TemporaryDirectory() as temp_directory:
            source, scored, page = (
                Path(temp_directory, n) for n in ("in.csv", "out.csv", "out.html")
            )
            write_reviews(options.data, row_count, source)
            predict = time_command("predict", source, "-o", scored, *model_arguments)
            report = time_command("report", source, "-o", page, *model_arguments)
            results[row_count] = {
                "predict": predict,
                "report": report,
                "ratio": round(report["seconds"] / predict["seconds"], 2),
                "page": time_page(page),
            }
        print(row_count, results[row_count], flush=True)
    options.output.write_text(json.dumps(results, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
