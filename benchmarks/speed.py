"""Measure every published speed figure. Run it on an idle machine.

pip install -e ".[train]" -e benchmarks/peers
python benchmarks/speed.py --data DATA --work WORK --prepare    # not timed
python benchmarks/speed.py --data DATA --work WORK --baseline RELEASE [--quick] [SECTION...]
"""

import argparse
import json
import os
import sys
import time
from dataclasses import asdict, fields
from pathlib import Path

from timing import baselines, encoders, fine_tuning, mi, operations, release
from timing.context import Context, Section

from tourism_nlp import TourismNLPError
from tourism_nlp.utils.atomic import atomic_write_text
from tourism_nlp.utils.parallel import get_thread_count, get_thread_environment

QUICK_SECTIONS = {
    "release": release.prepare_throughput,
    "cold-start": release.prepare_cold_start,
    "electra-zh": encoders.prepare_electra_zh,
    "electra-en": encoders.prepare_electra_en,
    "mi": mi.prepare_mi,
    "operations": operations.prepare_operations,
}
DEFAULT_SECTIONS = QUICK_SECTIONS | {
    "electra-es": encoders.prepare_electra_es,
    "imported": encoders.prepare_imported,
    "zh-paper": mi.prepare_zh_paper,
    "baselines": baselines.prepare_baselines,
    "fine-tuning": fine_tuning.prepare_fine_tuning,
}
SECTIONS = DEFAULT_SECTIONS | {"gpu": encoders.prepare_gpu}


def parse_arguments() -> argparse.Namespace:
    """Parse and validate the command line."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all but gpu")
    add("--data", type=Path, help="the data directory that the manual describes")
    add("--work", type=Path, required=True, help="the cache directory for prepared peers")
    add("--results", type=Path, help="the output directory; default: benchmarks/results")
    add("--prepare", action="store_true", help="build the peers and time nothing")
    add("--threads", type=int, help="default: every core")
    add("--baseline", type=Path, help="an earlier release: its interpreter, or a tree with .venv")
    add("--classifier", type=Path, help="a transformers model directory, for `imported`")
    add("--sizes", type=int, nargs="+", default=[1, 1000, 100_000], help="for `operations`")
    add("--match", default="", help="run the `operations` jobs whose name matches this regex")
    add("--max-seconds", type=float, help="skip `operations` jobs projected to take longer")
    scale = parser.add_mutually_exclusive_group().add_argument
    scale("--quick", action="store_true", help="shorter rounds, and by default fewer sections")
    scale("--tiny", action="store_true", help="a smoke test on toy models and generated reviews")
    arguments = parser.parse_args()
    arguments.sections = arguments.sections or list(
        QUICK_SECTIONS if arguments.quick else DEFAULT_SECTIONS
    )
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    if not (arguments.data or arguments.tiny or arguments.sections == ["gpu"]):
        parser.error("give --data")
    if arguments.data and not arguments.data.is_dir():
        parser.error(f"--data {arguments.data} is not a directory")
    arguments.work = arguments.work.resolve()
    if arguments.tiny:
        arguments.data, arguments.work = None, arguments.work / "tiny"
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # A limit inherited from the shell would silently lower every figure.
    os.environ.pop("OMP_NUM_THREADS", None)
    os.environ.update(get_thread_environment(arguments.threads or get_thread_count()))
    # pip compiles what it installs, so child processes must not be timed compiling source.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(arguments.work / "pycache"))
    context = Context(**{item.name: getattr(arguments, item.name) for item in fields(Context)})
    default_parent = context.work if context.tiny else Path(__file__).parent
    output_directory = arguments.results or default_parent / "results"
    failed = []
    for name in arguments.sections:
        print(f"Preparing {name}", file=sys.stderr)
        try:
            measure = SECTIONS[name](context)
            if arguments.prepare:
                continue
            start_time = time.perf_counter()
            section: Section = measure()
        except TourismNLPError as error:
            print(f"{name} failed: {error}", file=sys.stderr)
            failed.append(name)
            continue
        content = json.dumps(asdict(section), ensure_ascii=False, indent=1)
        atomic_write_text(output_directory / f"speed-{name}.json", content + "\n")
        print(f"\n## {name} ({time.perf_counter() - start_time:.0f} s)\n\n{section}", flush=True)
    if failed:
        sys.exit(f"Not measured: {', '.join(failed)}")


if __name__ == "__main__":
    main()
