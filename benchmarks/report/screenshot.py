"""Make the README's picture of the report, from model-written reviews of invented places.

    python benchmarks/report/screenshot.py [--model NAME] [--reviews en|es|zh] [--language en|es|zh]

Needs Chromium on PATH, and a Chinese font for Chinese.
"""

import argparse
import datetime
import random
import shutil
import tempfile
import tomllib
from collections import defaultdict
from pathlib import Path

import polars as pl
from playwright.sync_api import sync_playwright

import tourism_nlp

BENCHMARKS = Path(__file__).parents[1]
ASPECT_LETTERS = "sfpctvalohe"
YEAR_COUNT = 3

# Name, review count, weak aspects, each year's share of dissatisfied visitors, and the years in
# which they report each problem of planted_problems.toml, by its index.
PLACES = [
    ("Azulmira Falls", 1100, "ct", (0.08, 0.09, 0.27), {0: [2], 4: [0, 1, 2]}),
    ("Slow Wind Museum", 640, "pe", (0.08, 0.08, 0.08), {7: [0]}),
    ("Nubealta Jade Tour", 900, "pv", (0.3, 0.31, 0.3), {2: [0, 1, 2], 1: [0, 1, 2]}),
    ("Copper Breeze Hotel", 720, "lv", (0.42, 0.45, 0.22), {3: [0, 1]}),
    ("Ondaverde Caves", 480, "pa", (0.16, 0.15, 0.16), {6: [0, 1, 2]}),
    ("Three Moons Market", 560, "cl", (0.24, 0.25, 0.24), {1: [0, 1, 2]}),
    ("Hummingbird Lookout", 22, "t", (0.12, 0.12, 0.12), {}),
]


def read_clauses(language: str) -> dict[str, list[str]]:
    """Return the model-written example clauses by their last label, such as `p-` or `+`."""
    clauses = defaultdict(list)
    path = BENCHMARKS / "examples" / language / "clauses.tsv"
    for line in path.read_text("utf-8").splitlines():
        label, clause = line.split("\t")
        clauses[label.split()[-1]].append(clause)
    return clauses


def choose_labels(weak_aspects: str, stars: int, rng: random.Random) -> list[str]:
    """Return the labels of one review's clauses."""
    praise = rng.choice("sssffvoe" + ASPECT_LETTERS) + "+"
    complaint = rng.choice(weak_aspects[0] * 12 + weak_aspects * 5 + ASPECT_LETTERS) + "-"
    if stars >= 4:
        return [praise, rng.choice("ssfv") + "+", "+"]
    return [praise, complaint, "="] if stars == 3 else ["0", complaint, "-"]


def generate_reviews(language: str) -> pl.DataFrame:
    """Return three years of reviews, in which one place declines and one recovers."""
    clauses, rng = read_clauses(language), random.Random(0)
    problems_path = Path(__file__).with_name("planted_problems.toml")
    problems = tomllib.loads(problems_path.read_text("utf-8"))[language]
    month_weights = [3 - abs(month % 12 - 6.5) / 3.5 for month in range(12 * YEAR_COUNT)]
    rows = []
    for place, review_count, weak_aspects, shares, problem_years in PLACES:
        for month in rng.choices(range(12 * YEAR_COUNT), month_weights, k=review_count):
            year = month // 12
            stars = rng.choice([1, 2, 2, 3] if rng.random() < shares[year] else [4, 5, 5])
            parts = [
                rng.choice(clauses[label]) for label in choose_labels(weak_aspects, stars, rng)
            ]
            for index, years in problem_years.items():
                if stars < 3 and year in years and rng.random() < 0.3:
                    parts[0] = rng.choice(problems[index]["wordings"])
            sentences = [part[0].upper() + part[1:] for part in parts]
            date = datetime.date(2023 + year, month % 12 + 1, rng.randint(1, 28))
            rows.append((place, date, stars, ("，" if language == "zh" else ". ").join(sentences)))
    return pl.DataFrame(rows, ["place", "date", "stars", "text"], orient="row")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    languages = ["en", "es", "zh"]
    parser.add_argument("--model", help="a ready model or a directory; by default, the language's")
    parser.add_argument("--reviews", choices=languages, default="en", help="their language")
    parser.add_argument("--language", choices=languages, default="en", help="the report's")
    parser.add_argument("--height", type=int, default=1500, help="in pixels")
    parser.add_argument("--output", type=Path, default=BENCHMARKS.parent / "docs/images/report.png")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temp_directory, sync_playwright() as playwright:
        # The page shows the file's name, so the picture says what it is.
        source = Path(temp_directory, "model-written reviews.parquet")
        page_path = Path(temp_directory, "report.html")
        generate_reviews(options.reviews).write_parquet(source)
        tourism_nlp.build_report(source, options.model, language=options.language).save(page_path)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": options.height})
        page.set_default_timeout(300_000)
        page.goto(page_path.as_uri())
        page.screenshot(path=options.output)
    print(f"Wrote {options.output}.")


if __name__ == "__main__":
    main()
