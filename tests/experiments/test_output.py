import csv
import warnings

import numpy as np
import pytest

from tourism_nlp import compare, create, evaluate
from tourism_nlp.experiments.output.files import make_file_stems
from tourism_nlp.experiments.output.table import Score, Table
from tourism_nlp.utils import plotting


def test_table_escapes_user_text_in_every_format(tmp_path):
    names = ["=1+1", r"[red]a|b_c <i>100% \input{x}" + "\x1b\n"]
    rows = [[names[0], Score(0.5, 0.25, is_significant=True)], [names[1], Score(float("nan"))]]
    table = Table("t", "a & b", ["Model", "F1"], rows)
    table.save(tmp_path)
    assert "[red]a|b_c" in str(table) and "\x1b" not in str(table)
    markdown, latex = ((tmp_path / name).read_text("utf-8") for name in ("t.md", "t.tex"))
    assert r"| \[red\]a\|b\_c &#60;i&#62;100% \\input{x}  | - |" in markdown
    assert (
        r"{[}red{]}a\textbar{}b\_c \textless{}i\textgreater{}100\% \textbackslash{}input\{x\}"
        in latex
    )
    assert r"0.5000 $\pm$ 0.2500 {*}" in latex and r"\caption{a \& b}" in latex
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        header, first, second = csv.reader(file)
    assert header == ["Model", "F1", "F1 sd", "F1 significant"]
    assert (first[:3], second[1]) == (["'=1+1", "0.5", "0.25"], "")


def test_make_file_stems_returns_safe_unique_names():
    assert list(make_file_stems(["../a", "A", "情感", "?"]).values()) == [
        "a",
        "a_",
        "情感",
        "unnamed",
    ]


def test_comparison_save_writes_every_table_and_figure(reviews, tmp_path):
    texts, labels = reviews
    names = {"negative": "差评", "positive": "好评"}
    model = {"name": "_詞頻 $x^$", "classifier": "counter", "grid": {"buckets": [2, 64]}}
    result = compare(model, texts, {"情感": labels}, folds=2, drop=["neutral"], label_map=names)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # matplotlib warns of each glyph that no font has.
        result.save(tmp_path, figures="svg")
    tables = ["f1", "overall", "binary", "significance"]
    assert {path.name for path in tmp_path.iterdir()} == {
        "runs.csv",
        *(f"情感-{name}.{suffix}" for name in tables for suffix in ("csv", "md", "tex")),
        *(f"情感-{name}.svg" for name in ("roc", "confusion", "spread", "sweep-buckets")),
    }
    assert "Precision 好评" in (tmp_path / "情感-binary.md").read_text("utf-8")
    assert "_詞頻 $x^$ (buckets=64) (AUC" in (tmp_path / "情感-roc.svg").read_text("utf-8")


def test_plot_confusion_renders_distinct_chinese_glyphs(tmp_path):
    for label in "好差":
        plotting.plot_confusion(tmp_path / f"{label}.png", [label, "b"], {"": np.ones((2, 3), int)})
    assert (tmp_path / "好.png").read_bytes() != (tmp_path / "差.png").read_bytes()


def test_comparison_save_replaces_earlier_comparison_only(reviews, tmp_path):
    texts, labels = reviews
    evaluate(create("counter", "plain").fit(*reviews), *reviews, rounds=0).save(tmp_path, None)
    (tmp_path / "notes-f1.csv").write_text("the user's file", encoding="utf-8")
    other_files = set(tmp_path.iterdir())
    grid = {"classifier": "counter", "grid": {"buckets": [2, 64]}}
    compare(grid, texts, {"first": labels}, drop=["neutral"]).save(tmp_path, None)
    (tmp_path / "first-sweep-buckets.png").touch()
    compare("counter", texts, {"second": labels}).save(tmp_path, None)
    assert other_files < set(tmp_path.iterdir())
    stems = {path.stem for path in set(tmp_path.iterdir()) - other_files}
    assert stems == {"runs", "second-f1", "second-overall"}


def test_comparison_save_keeps_earlier_files_on_failure(reviews, tmp_path):
    compare("counter", *reviews).save(tmp_path, None)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match="no-such-format"):
        compare("counter", *reviews, split_seed=1).save(tmp_path, "no-such-format")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
