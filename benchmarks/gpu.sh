#!/usr/bin/env bash
# Every test that needs a GPU, then the GPU benchmark, in ten minutes at most.
#
#   benchmarks/gpu.sh [DATA]
#
# With the data directory it measures bert-base-chinese on real reviews. Without, it needs no network:
# it measures that shape on generated reviews. PYTHON, WORK and RESULTS change the defaults below.
set -euo pipefail

data=${1:+$(cd "$1" && pwd)}
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
work=${WORK:-build/gpu}
results=${RESULTS:-benchmarks/results}
# The source tree comes first, so that it runs on an interpreter that the package does not support.
export PYTHONPATH="$PWD/src:$PWD/plugins:$PWD/benchmarks/peers${PYTHONPATH:+:$PYTHONPATH}"

if ! "$python" -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
    echo "$python has no torch that sees a GPU. Install a CUDA build of torch, or set PYTHON." >&2
    exit 1
fi
if ! "$python" -c 'import fasttext, hypothesis, onnx, pytest, sklearn, tourism_nlp, transformers' 2>/dev/null; then
    echo "Packages are missing. Run: $python -m pip install --ignore-requires-python -e '.[train,dev]'" >&2
    exit 1
fi

status=0
timeout 240 "$python" -m pytest -m gpu tests/gpu || status=$?
timeout $((590 - SECONDS)) "$python" benchmarks/speed.py gpu \
    --work "$work" --results "$results" ${data:+--data "$data"} || status=$?
exit "$status"
