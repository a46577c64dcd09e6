import shutil
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import tourism_nlp
from tourism_nlp import Pipeline
from tourism_nlp.tables import write_table
from tourism_nlp.testing import made_up

MI = ["train", "in.csv", "--classifier", "mi"]


@pytest.fixture(autouse=True)
def write_labelled_file(run):
    texts, stars = made_up("es", 100)
    columns = {"Opinión": texts, "Estrellas": [f"{n},0" for n in stars], "Tipo": ["a", "b"] * 50}
    write_table(pl.DataFrame(columns), "in.csv")


def test_train_finds_label_column_and_preprocessor(run):
    assert run(*MI, "-o", "model").code == 0
    model = tourism_nlp.load("model")
    assert (model.tasks, model.classes()) == (["rating"], [1, 2, 3, 4, 5])
    assert model.preprocessor.language == "es"
    assert "predicted_rating" in run("predict", "in.csv", "-m", "model").out


def test_train_passes_every_option_to_model(run, monkeypatch):
    Path("more.txt").write_text("sin etiqueta\n", encoding="utf-8")
    seen, fit = {}, Pipeline.fit

    def spy(self, texts, labels, validation, *, unlabelled):
        seen.update(validation=list(validation[1]), unlabelled=unlabelled)
        return fit(self, texts, labels, validation, unlabelled=unlabelled)

    monkeypatch.setattr(Pipeline, "fit", spy)
    line = (
        "-o model --label-column rating=estrellas --label-column Tipo --text-column Opinión "
        "--validation in.csv --unlabelled more.txt --seed 7 "
        "--preprocessor plain --preprocessor-option lowercase=True"
    )
    assert run(*MI, *line.split()).code == 0
    model = tourism_nlp.load("model")
    assert (model.tasks, model.seed, model.preprocessor.lowercase) == (["rating", "Tipo"], 7, True)
    assert seen == {"validation": ["rating", "Tipo"], "unlabelled": ["sin etiqueta"]}


def test_train_reports_options_that_do_not_fit_unlabelled_file(run):
    Path("more.csv").write_text("review\nun lugar muy bonito\n", encoding="utf-8")
    result = run(*MI, "-o", "model", "--text-column", "Opinión", "--unlabelled", "more.csv")
    assert result.code == 0
    assert "more.csv is read without the options" in result.err


def test_train_model_adds_task_and_keeps_others(run, models):
    run("train", "in.csv", "-m", models["es"], "--label-column", "Tipo", "-o", "new")
    model = tourism_nlp.load("new")
    assert model.tasks == ["sentiment", "rating", "type", "Tipo"]
    assert model.classes("Tipo") == ["a", "b"]


def test_train_model_assigns_stars_to_rating(run, models):
    result = run("train", "in.csv", "-m", models["es"], "-o", "new")
    assert "Task 'rating' from column 'Estrellas'" in result.err
    assert "before" in result.err
    assert "Warning" not in result.err


def test_train_model_warns_if_held_out_accuracy_falls(run, models):
    texts, stars = made_up("es", 200, seed=4)
    write_table(pl.DataFrame({"text": texts, "rating": [6 - n for n in stars]}), "reversed.csv")
    write_table(pl.DataFrame({"text": texts, "rating": stars}), "right.csv")
    result = run(
        "train", "reversed.csv", "-m", models["es"], "--validation", "right.csv", "-o", "m"
    )
    assert "Warning: fine-tuning made 'rating' worse" in result.err


def write_predictions(run, model):
    texts = [f"{text}, sala n{row}x" for row, text in enumerate(made_up("es", 300, seed=1)[0])]
    write_table(pl.DataFrame({"text": texts, "stars": [5, 1] * 150}), "reviews.csv")
    assert run("predict", "reviews.csv", "-m", model, "--aspects", "-o", "out.csv").code == 0
    return pl.read_csv("out.csv")


def test_train_model_learns_edits_in_predict_output(run, models):
    rows = write_predictions(run, models["es"])
    labels = rows["predicted_sentiment"].to_list()
    edited = [row for row, label in enumerate(labels) if label == "neutral"][:12]
    typed = ["Negativa" if row in edited else label for row, label in enumerate(labels)]
    rows.with_columns(predicted_sentiment=pl.Series(typed)).write_csv("out.csv")
    result = run("train", "out.csv", "-m", models["es"], "-o", "new")
    assert "learned 12 of the 12" in result.err
    assert "held-out" in result.err
    model = tourism_nlp.load("new")
    assert list(model.classifier.classes) == ["sentiment", "rating", "type"]
    changed = [row for row, label in enumerate(model.predict(rows["text"])) if label != labels[row]]
    assert set(edited) <= set(changed)
    assert len(changed) <= len(edited) + 6


@pytest.mark.parametrize(("edit", "message"), [(None, "differs"), ("negatve", "'negatve'")])
def test_train_model_refuses_predict_output_without_valid_edit(run, models, edit, message):
    rows = write_predictions(run, models["es"])
    rows[3, "predicted_sentiment"] = edit
    rows.write_csv("out.csv")
    result = run("train", "out.csv", "-m", models["es"], "-o", "new")
    assert result.code == 1
    assert message in result.err


def test_train_model_finds_corrections_in_workbook(run, models):
    texts = ["el museo es regular, sala nueve", "el guía es excelente", "风景很美，值得一去"]
    sheet = pl.DataFrame({"Texto": texts, "corrected_sentiment": ["Negativa", None, "好评"]})
    with xlsxwriter.Workbook("report.tables.xlsx") as workbook:
        pl.DataFrame({"Lugar": ["Museo"]}).write_excel(workbook, "Lugares")
        sheet.write_excel(workbook, "Por revisar")
    result = run("train", "report.tables.xlsx", "-m", models["es"], "-o", "new")
    assert "Skipped 1 corrected rows" in result.err
    assert tourism_nlp.load("new").predict(texts[:2]) == ["negative", "positive"]


def test_train_reads_aspect_columns_with_blanks_as_no_opinion(run):
    texts = ["la piscina sucia", "la piscina bonita", "el museo bonito"] * 10
    labels = {"label": ["neg", "pos", "pos"] * 10, "aspect_pool": ["neg", "Positiva", None] * 10}
    write_table(pl.DataFrame({"text": texts, **labels}), "in.csv")
    assert run(*MI, "--preprocessor", "es", "-o", "model").code == 0
    model = tourism_nlp.load("model")
    assert model.predict(texts[:3], "aspect:pool") == ["negative", "positive", "none"]


def test_train_model_refuses_classifier_that_cannot_continue(run):
    assert run("train", "in.csv", "--classifier", "mi-paper", "-o", "model").code == 0
    result = run("train", "in.csv", "-m", "model", "-o", "new")
    assert result.code == 1
    assert "cannot continue" in result.err


@pytest.mark.parametrize("name", ["tourism-nlp.json", "classifier/table.npz"])
def test_train_model_reports_damaged_model(run, models, name):
    shutil.copytree(models["es"], "model")
    Path("model", name).write_text('{"format": 1}', encoding="utf-8")
    result = run("train", "in.csv", "-m", "model", "-o", "new")
    assert result.code == 1
    assert "damaged" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "."], "is not a saved model"),
        (["-o", "in.csv/model"], "not a writable directory"),
        (["-o", "m", "--label-column", "nope"], "Its columns: 'Opinión'"),
        (["-o", "m", "--option", "nope=1"], "has no option 'nope'"),
        (["-o", "m", "--option", "nope"], "key=value"),
        (["-o", "m", "--classifier", "nope"], "Valid names"),
        (["-o", "m", "--device", "cuda"], "CPU only"),
        (["-o", "m", "--preprocessor-option", "a=1"], "needs --preprocessor"),
    ],
)
def test_train_reports_invalid_arguments_before_training(run, monkeypatch, arguments, message):
    monkeypatch.setattr(Pipeline, "fit", lambda *_, **__: pytest.fail("training started"))
    result = run(*(MI[:2] if "--classifier" in arguments else MI), *arguments)
    assert result.code == 1
    assert message in result.err.splitlines()[-1]


def test_train_keeps_checkpoints_only_until_success(run, monkeypatch):
    line = "train in.csv --classifier textcnn --preprocessor plain --option epochs=2 -o model"
    save = Pipeline.save
    monkeypatch.setattr("tourism_nlp.neural.training.CHECKPOINT_SECONDS", 0)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Pipeline, "save", interrupt)
    assert run(*line.split()).code == 130
    assert any(Path(".model.checkpoints").iterdir())
    monkeypatch.setattr(Pipeline, "save", save)
    assert run(*line.split()).code == 0
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "model"]
