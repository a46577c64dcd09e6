from types import SimpleNamespace

import pytest

import tourism_nlp
from tourism_nlp import registry
from tourism_nlp.cli import main
from tourism_nlp.labels import SENTIMENT_OF_STARS
from tourism_nlp.testing import made_up


@pytest.fixture(scope="session")
def small_models(tmp_path_factory):
    """A saved model for each language, with the tasks of the ready ones."""
    directories = {}
    for language in ("zh", "es"):
        texts, stars = made_up(language, 150)
        labels = {"sentiment": [SENTIMENT_OF_STARS[n] for n in stars], "rating": stars}
        if language == "es":
            labels["type"] = ["hotel", "restaurant"] * 75
        model = tourism_nlp.create("mi", language).fit(texts, labels)
        model.language = language
        directories[language] = str(tmp_path_factory.mktemp("models") / language)
        model.save(directories[language])
    return directories


@pytest.fixture
def models(small_models, monkeypatch):
    """Those models, standing in as the languages' defaults."""
    for language, directory in small_models.items():
        monkeypatch.setattr(type(registry.get_language(language)), "default_model", directory)
    return small_models


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        code = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run_command
