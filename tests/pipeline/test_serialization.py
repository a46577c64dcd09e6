import errno
import json
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from doubles import NaiveBayesStub
from hypothesis import given, settings
from hypothesis import strategies as st

import tourism_nlp
from tourism_nlp import DamagedModelError, InputError, MissingPluginError, NewerFormatError
from tourism_nlp.labels import normalize_label
from tourism_nlp.pipeline.manifest import MANIFEST_NAME

TEXT = "el museo es excelente"


@pytest.fixture
def model_directory(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def edit_manifest(directory, change):
    manifest = json.loads((directory / MANIFEST_NAME).read_bytes())
    change(manifest)
    (directory / MANIFEST_NAME).write_text(json.dumps(manifest), encoding="utf-8")


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


names = st.text(min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(max_examples=20)
@given(
    task=names,
    labels=st.lists(names, min_size=2, max_size=3, unique_by=normalize_label),
    extra=st.text(),
)
def test_save_preserves_any_unicode(task, labels, extra):
    texts = [f"word{number} {extra}" for number in range(len(labels))] * 3
    model = tourism_nlp.create("mi", "plain").fit(texts, {task: labels * 3})
    with tempfile.TemporaryDirectory() as directory:
        model.save(directory)
        loaded = tourism_nlp.load(directory)
    assert loaded.classes(task) == sorted(labels)
    np.testing.assert_allclose(loaded.predict_proba(texts), model.predict_proba(texts))


def test_save_refuses_non_model_destination(model, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine", encoding="utf-8")
    for target in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(InputError, match="not a saved model"):
            model.save(target)
    assert (tmp_path / "thesis.txt").read_text(encoding="utf-8") == "mine"


def test_save_preserves_unrelated_files(model, model_directory):
    (model_directory / "notes.txt").write_text("mine", encoding="utf-8")
    model.save(model_directory)
    assert (model_directory / "notes.txt").read_text(encoding="utf-8") == "mine"
    assert tourism_nlp.load(model_directory).predict(TEXT) == "positive"


def test_save_on_full_disk_preserves_previous_model(model, model_directory, monkeypatch):
    def save_to_full_disk(self, directory):
        (directory / "counts.json").write_text("{", encoding="utf-8")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = read_files(model_directory.parent)
    monkeypatch.setattr(NaiveBayesStub, "save", save_to_full_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(model_directory)
    assert read_files(model_directory.parent) == before


@pytest.mark.parametrize("kill_point", ["os.fsync", "os.rename"])
def test_save_killed_midway_leaves_loadable_model(tmp_path, kill_point):
    model = tourism_nlp.create("mi", "plain").fit(["good", "bad"] * 3, ["up", "down"] * 3)
    model.save(tmp_path / "model")
    code = (
        "import os, sys, tourism_nlp\n"
        f"original = {kill_point}\n"
        f"{kill_point} = lambda *arguments: (original(*arguments), os._exit(9))\n"
        "tourism_nlp.load(sys.argv[1]).save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "model"]).returncode == 9
    assert tourism_nlp.load(tmp_path / "model").predict(["good"]) == ["up"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda directory: (directory / MANIFEST_NAME).unlink(), "has no tourism-nlp.json"),
        (lambda directory: (directory / MANIFEST_NAME).write_bytes(b'{"form'), "damaged"),
        (lambda directory: (directory / MANIFEST_NAME).write_bytes(b"[]"), "damaged"),
        (
            lambda directory: (directory / "classifier/0/counts.json").write_bytes(b"{}"),
            "has changed",
        ),
        (lambda directory: shutil.rmtree(directory / "classifier"), "is missing"),
        (lambda directory: edit_manifest(directory, lambda m: m.pop("tasks")), "lacks 'tasks'"),
        (
            lambda directory: edit_manifest(directory, lambda m: m["tasks"][0]["labels"].pop()),
            "labels",
        ),
    ],
)
def test_load_reports_damaged_model(model_directory, damage, cause):
    damage(model_directory)
    with pytest.raises(DamagedModelError, match=cause):
        tourism_nlp.load(model_directory)


def test_load_rejects_newer_format(model_directory):
    edit_manifest(model_directory, lambda manifest: manifest.update(format=99))
    with pytest.raises(NewerFormatError, match="--upgrade"):
        tourism_nlp.load(model_directory)


def test_load_names_missing_plugin_package(model_directory):
    edit_manifest(
        model_directory, lambda manifest: manifest["classifier"].update(name="some-plugin:thing")
    )
    with pytest.raises(MissingPluginError, match="pip install some-plugin"):
        tourism_nlp.load(model_directory)


def test_load_ignores_import_path_in_manifest(model_directory):
    edit_manifest(model_directory, lambda manifest: manifest["classifier"].update(name="this:s"))
    with pytest.raises(MissingPluginError):
        tourism_nlp.load(model_directory)
    assert "this" not in sys.modules


def test_load_rejects_external_file_references(model_directory, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("private", encoding="utf-8")
    lexicon = {"name": "tourism-nlp:zh", "options": {"places": str(secret)}}
    edit_manifest(model_directory, lambda manifest: manifest.update(preprocessor=lexicon))
    with pytest.raises(DamagedModelError, match="may not set the option 'places'"):
        tourism_nlp.load(model_directory)
    edit_manifest(
        model_directory, lambda manifest: manifest["files"].update({"../../secret.txt": "0"})
    )
    with pytest.raises(DamagedModelError, match="is missing"):
        tourism_nlp.load(model_directory)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_load_rejects_symlink(model_directory, tmp_path):
    weights = model_directory / "classifier/0/counts.json"
    weights.symlink_to(weights.rename(tmp_path / "elsewhere.json"))
    with pytest.raises(DamagedModelError, match="link"):
        tourism_nlp.load(model_directory)


FIXTURES = sorted(Path(__file__).parents[1].glob("format-*/*/"))


def get_fixture_id(directory):
    return f"{directory.parent.name}/{directory.name}"


@pytest.mark.parametrize("directory", FIXTURES, ids=get_fixture_id)
def test_load_reproduces_fixture_probabilities_after_resaving(directory, tmp_path):
    expected = json.loads((directory / "expected.json").read_bytes())
    original = tourism_nlp.load(directory, device="cpu")
    original.save(tmp_path / "copy")
    for model in (pickle.loads(pickle.dumps(original)), tourism_nlp.load(tmp_path / "copy", "cpu")):
        for task, probabilities in expected["probabilities"].items():
            actual = model.predict_proba(expected["texts"], task)
            np.testing.assert_allclose(actual, probabilities, atol=0.02)


@pytest.mark.parametrize(
    "directory", [d for d in FIXTURES if d.name in ("neural", "transformer")], ids=get_fixture_id
)
def test_load_in_fp32_restores_fixture_float_weights(directory):
    expected = json.loads((directory / "expected.json").read_bytes())
    model = tourism_nlp.load(directory, device="cpu", precision="fp32")
    for task, probabilities in expected["probabilities"].items():
        actual = model.predict_proba(expected["texts"], task)
        np.testing.assert_allclose(actual, probabilities, atol=0.05)


def test_load_restores_format_2_token_head():
    directory = Path(__file__).parents[1] / "format-2/transformer"
    expected = json.loads((directory / "expected.json").read_bytes())
    model = tourism_nlp.load(directory, device="cpu")
    actual = model.aspects(expected["aspect_texts"]).select("row", "aspect", "sentiment")
    assert model.classifier.has_token_head
    assert list(map(list, actual.rows())) == expected["aspects"]


def test_save_writes_current_format_with_pipeline_settings(counting, tmp_path):
    model = tourism_nlp.create("counting", language="es", seed=7, class_offsets=False)
    model.fit([TEXT, "el museo fue pésimo"], ["good", "bad"]).save(tmp_path / "model")
    assert json.loads((tmp_path / "model" / MANIFEST_NAME).read_bytes())["format"] == 2
    loaded = tourism_nlp.load(tmp_path / "model")
    assert (loaded.seed, loaded.class_offsets) == (7, False)
    assert loaded.predict(["***"]) == [None]
