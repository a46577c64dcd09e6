import csv
import json
import re
from pathlib import Path

import pytest
from doubles import TRAIN_EXTRA, run_python

import tourism_nlp
from tourism_nlp.cli import main
from tourism_nlp.experiments.config_file import read_config
from tourism_nlp.experiments.folds import build_model
from tourism_nlp.experiments.model_grid import as_model_configs, expand_grids
from tourism_nlp.testing import made_up
from tourism_nlp.utils import plotting

CONFIG_DIRECTORY = Path(__file__).parents[2] / "benchmarks" / "configs"
STARS = {"negative": 1, "neutral": 3, "positive": 5}
CONFIG = """
files = ["reviews.csv"]
label_columns = ["sentiment=stars"]
drop = ["neutral"]
max_train_rows = 30
balance = true
seeds = [0, 1]

[[models]]
name = "naive-bayes"
classifier = "counter"
preprocessor = "plain"
options = { source = "reviews.csv" }
grid = { buckets = [1, 64], preprocessor_options.lowercase = [true] }
"""


def write_csv(path, **columns):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch, reviews, counter):
    texts, labels = reviews
    stars = [STARS[label] for label in labels]
    write_csv(tmp_path / "data/reviews.csv", text=texts, stars=stars, place=list("abcdef") * 25)
    (tmp_path / "paper.toml").write_text(CONFIG, encoding="utf-8")
    model = tourism_nlp.create("counter", "plain").fit(
        texts, {"sentiment": labels, "rating": stars}
    )
    model.save(tmp_path / "model")
    counter.fits.clear()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("columns", "arguments", "tasks"),
    [
        ({"stars": ["5分", "1分"]}, "", ["rating"]),
        ({"stars": [5, 1]}, "--task sentiment", ["sentiment"]),
        ({"stars": [5, 1]}, "--label-column sentiment=stars", ["sentiment"]),
        ({"rating": [5, 1]}, "--drop neutral", ["sentiment"]),
        ({"rating": [9.6, 2.0]}, "", ["rating"]),
        ({"y": [5, 1]}, "--label-column y", ["rating"]),
        ({"Polarity": [5, 1]}, "", ["rating"]),
        ({"label": ["pos", "neg"], "rating": [5, 1]}, "", ["sentiment", "rating"]),
        ({"PL": [1, 0], "NL": [0, 1]}, "", ["sentiment"]),
        ({"a": [1, 0], "b": [0, 1]}, "--label-column PL=a --label-column NL=b", ["sentiment"]),
        ({"y": [1, -1]}, "--label-column y --label-map=-1=neg --label-map 1=pos", ["sentiment"]),
    ],
)
def test_evaluate_finds_label_columns(directory, capsys, columns, arguments, tasks):
    write_csv(directory / "gold.csv", text=["great great", "awful awful"], **columns)
    main(f"evaluate gold.csv -m model -o out --rounds 5 --figures none {arguments}".split())
    content = json.loads((directory / "out/evaluation.json").read_bytes())
    assert list(content) == tasks
    assert [content[task]["scores"]["accuracy"] for task in tasks] == [1] * len(tasks)
    assert "Macro F1" in capsys.readouterr().out


@pytest.mark.parametrize("installed", [True, False])
def test_evaluate_draws_figures_or_prints_install_command(
    directory, capsys, monkeypatch, installed
):
    monkeypatch.setattr(
        "tourism_nlp.cli.experiment_options.REQUIRED_MODULES",
        plotting.REQUIRED_MODULES if installed else ("not_installed",),
    )
    main(["evaluate", "data/reviews.csv", "-m", "model", "-o", "out", "--rounds", "0"])
    assert (directory / "out/rating-summary.tex").exists()
    assert len(list(directory.glob("out/*.png"))) == 2 * installed
    assert ('pip install "tourism-nlp[train]"' in capsys.readouterr().err) != installed


def test_experiments_import_no_train_extra():
    code = """
        import tourism_nlp
        assert "tourism_nlp.experiments" not in sys.modules
        texts, stars = ["bueno", "malo"], [5, 1]
        print(tourism_nlp.compare(["mi-es", "knn"], texts, stars, test=(texts, stars)).models)
    """
    assert run_python(code, without=TRAIN_EXTRA) == "['mi-es', 'knn']"


def test_compare_options_override_config_and_reuse_runs(directory, counter):
    command = ["compare", "--config", "paper.toml", "--data", "data", "--figures", "none"]
    main(command)
    assert [train.labels.tolist().count(0) for train, _ in counter.fits] == [15] * 4
    rows = read_csv(directory / "comparison/sentiment-binary.csv")
    assert [row["Model"] for row in rows] == [
        f"naive-bayes (buckets={size}, lowercase=true)" for size in (1, 64)
    ]
    main([*command, "--seeds", "1,2"])
    assert len(counter.fits) == 6
    (directory / "data/reviews.csv").write_bytes(
        (directory / "data/reviews.csv").read_bytes() + b"\n"
    )
    main([*command, "--seeds", "1", "--grid", "naive-bayes.buckets=64"])
    assert len(counter.fits) == 7  # The same rows, but the file that an option names has changed.


@pytest.mark.parametrize(
    ("arguments", "runs"),
    [("--folds 3 --group-column place", 3), ("--split 8:0:2", 1), ("--test data/reviews.csv", 1)],
)
def test_ablate_runs_under_each_split_option(directory, counter, arguments, runs):
    command = "ablate data/reviews.csv -c counter -p switches --step keep_words --figures none"
    main(f"{command} {arguments}".split())
    none, everything = read_csv(directory / "ablation/stars-f1.csv")
    assert float(none["Macro F1"]) < 0.4 < float(everything["Macro F1"])
    assert len(counter.fits) == 2 * runs


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("files = [", "not valid TOML"),
        ("fold = 3", "no setting 'fold'"),
        ("files = 3", "text in quotes"),
        ("files = 'gone.csv'", "--data"),
        ("files = 'data/reviews.csv'", "Name a classifier"),
        ("models = ['counter']", "Give a labelled file"),
        ("files = 'data/reviews.csv'\nmodels = [3]", "must be a name"),
        ("files = 'data/reviews.csv'\nmodels = ['counter']\nfolds = '3'", "an integer"),
    ],
)
def test_compare_reports_invalid_config_in_one_line(directory, capsys, config, message):
    (directory / "bad.toml").write_text(config, encoding="utf-8")
    with pytest.raises(SystemExit):
        main(["compare", "--config", "bad.toml"])
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_evaluate_routes_rows_by_language(directory):
    texts = ["风景很美，非常值得推荐", "Un lugar horrible, no lo recomiendo para nada"]
    write_csv(directory / "mixed.csv", text=texts, label=["positive", "negative"])
    main(
        [
            "evaluate",
            "mixed.csv",
            "-m",
            "zh=mi-zh",
            "-m",
            "es=mi-es",
            "-o",
            "out",
            "--figures",
            "none",
        ]
    )
    content = json.loads((directory / "out/evaluation.json").read_bytes())["sentiment"]
    assert (content["withheld"], content["scores"]["accuracy"]) == (0, 1)


def test_compare_takes_saved_and_fine_tuned_models(directory):
    texts, stars = made_up("es", 60)
    write_csv(directory / "es.csv", text=texts, stars=stars)
    command = "compare es.csv -m mi-es --fine-tune mi-es -c mi --option mi.order=1 --figures none"
    main(command.split())
    rows = read_csv(directory / "comparison/stars-significance.csv")
    assert [row["Model"] for row in rows] == ["mi-es", "mi-es fine-tuned", "mi"]
    assert sum(bool(row["p"]) for row in rows) == 2


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("evaluate -m model", "rating-summary.csv"),
        ("compare -c counter", "runs.csv"),
        ("ablate -c counter -p switches", "stars-f1.csv"),
        ("compare -c counter data/reviews.csv --test", "stars-overall.csv"),
    ],
)
def test_commands_refuse_to_overwrite_input(directory, capsys, command, name):
    content = (directory / "data/reviews.csv").read_bytes()
    (directory / "data" / name).write_bytes(content)
    with pytest.raises(SystemExit):
        main([*command.split(), f"data/{name}", "-o", "data"])
    assert "is an input" in capsys.readouterr().err
    assert (directory / "data" / name).read_bytes() == content


@pytest.mark.parametrize("path", sorted(CONFIG_DIRECTORY.glob("*.toml")), ids=lambda p: p.stem)
def test_benchmark_config_builds_its_models(path, directory):
    for name in re.findall(r'"([\w/-]+\.parquet)"', path.read_text(encoding="utf-8")):
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).touch()
    points = expand_grids(as_model_configs(read_config(path, directory)["models"]), ["很好"])
    models = [build_model(point.config, 0, "cpu") for point in points]
    if "-paper" in path.stem:
        assert not any(model.class_offsets for model in models)
        assert {model.base_classifier.imbalance for model in models} == {"none"}
