import json

import polars as pl
import pytest

from tourism_nlp.cli import main
from tourism_nlp.testing.synthetic import made_up


def test_bench_writes_table_and_files_for_labelled_file(small_model, tmp_path, capsys):
    texts, stars = made_up("es", 60, seed=2, clauses=5)
    pl.DataFrame({"review": texts, "rating": stars}).write_csv(tmp_path / "in.csv")
    models = ["-m", str(small_model), "-m", "mi", "--option", "mi.order=1", "--repeats", "1"]
    main(["bench", str(tmp_path / "in.csv"), *models, "-o", str(tmp_path / "out")])
    saved, trained = json.loads((tmp_path / "out" / "bench.json").read_bytes())["results"]
    assert saved["training_per_second"] is None
    assert trained["training_per_second"] > 0
    assert saved["macro_f1"] > 0.8
    assert f"{saved['macro_f1']:.3f}" in capsys.readouterr().out


def test_bench_generated_reviews_have_no_macro_f1(small_model, capsys):
    main(["bench", "-m", str(small_model), "--reviews", "40", "--repeats", "1", "--time-training"])
    output = capsys.readouterr().out
    assert "training, reviews/s" in output
    assert "macro-F1" not in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "nonesuch"], "neither a directory"),
        (["-m", "zh", "--option", "es.x=1"], "none of the models"),
        (["-m", "mi", "--device", "cuda", "--reviews", "20"], "CPU only"),
    ],
)
def test_bench_invalid_arguments_print_single_line_error(arguments, message, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["bench", *arguments])
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_bench_refuses_to_overwrite_input(tmp_path, capsys):
    (tmp_path / "bench.csv").write_text("review\nmuy bonito\n", encoding="utf-8")
    with pytest.raises(SystemExit, match="1"):
        main(["bench", str(tmp_path / "bench.csv"), "-o", str(tmp_path)])
    assert "is an input" in capsys.readouterr().err
