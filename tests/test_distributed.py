import importlib.util
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tourism_nlp
from tourism_nlp import InputError, MissingExtraError, distributed
from tourism_nlp.routing import Router
from tourism_nlp.testing.synthetic import made_up

needs_ray = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the ray extra")


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    texts, stars = made_up("es", 150)
    directory = tmp_path_factory.mktemp("models") / "es"
    tourism_nlp.create("mi", "es").fit(texts, {"rating": stars}).save(directory)
    return directory


JOB = """
import os, sys
import polars as pl, pyarrow.parquet, ray
from tourism_nlp import distributed

class Observed(distributed.Scorer):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        limits = os.environ["RAYON_NUM_THREADS"], os.environ["OMP_NUM_THREADS"]
        with open(log, "a", encoding="utf-8") as file:
            print(*{m.classifier.threads for m in self.router.load_models()}, *limits, file=file)

log, distributed.Scorer = os.path.abspath("loads"), Observed
ray.init("local", num_cpus=1, include_dashboard=False, object_store_memory=80 * 2**20)
assert ray.util.get_node_ip_address() in ("127.0.0.1", "::1")
table = pyarrow.parquet.read_table("in.parquet")
rows = ray.data.from_arrow([table.slice(start, 16) for start in range(0, len(table), 16)])
models = {"es": sys.argv[1], "zh": "mi-zh"}
scored = distributed.analyze(rows, models, "review", workers=1, batch_size=16)
pl.concat(map(pl.from_arrow, ray.get(scored.to_arrow_refs()))).write_parquet("out.parquet")
assert scored.context.execution_options.preserve_order
ray.shutdown()
"""


@needs_ray
def test_analyze_matches_a_local_router_in_row_order(small_model, tmp_path):
    # The first batch has no label at all, and must still get the same column types.
    texts = [None] * 16 + made_up("es", 50, seed=1)[0] + made_up("zh", 20)[0] + ["👍"]
    rows = pl.DataFrame({"review": texts}).with_row_index()
    rows.write_parquet(tmp_path / "in.parquet")
    # With no such file Ray asks cloud metadata services where it is, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}", "utf-8")
    settings = {
        "HOME": str(tmp_path),
        "USERPROFILE": str(tmp_path),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Loopback only, on every system.
        "RAYON_NUM_THREADS": "8",
    }
    command = [sys.executable, "-c", JOB, small_model]
    subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True, timeout=300)
    expected = rows.hstack(Router({"es": small_model, "zh": "mi-zh"}).analyze(texts))
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected)
    assert (tmp_path / "loads").read_text("utf-8").splitlines() == ["1 1 1"]


@needs_ray
@pytest.mark.parametrize(
    ("columns", "words"), [(["body"], "no column 'text'"), (["text", "review_status"], "already")]
)
def test_scorer_names_a_missing_or_conflicting_column(small_model, columns, words):
    import pyarrow

    scorer = distributed.Scorer(Router(small_model), "text", 1, "cpu")
    with pytest.raises(InputError, match=words):
        scorer(pyarrow.table({name: ["bueno"] for name in columns}))


def test_analyze_without_ray_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(MissingExtraError, match=r"tourism-nlp\[ray\]"):
        distributed.analyze(None, "mi-zh")


def test_pipeline_is_thread_safe(small_model):
    batches = [made_up("es", 30, seed)[0] for seed in range(16)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(tourism_nlp.load(small_model).predict_proba, batches))
    assert np.array_equal(together, list(map(tourism_nlp.load(small_model).predict_proba, batches)))
