"""The smallest classifiers and plugins that the core's tests need."""

import json
import os
import re
import subprocess
import sys
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tourism_nlp import Classifier


@dataclass
class NaiveBayesStub(Classifier):
    """Naive Bayes over words."""

    smoothing: float = 1.0

    def fit(self, train, validation):
        self.counts = {}
        for words, label in zip(train.texts.tokens, train.labels, strict=True):
            for word in words:
                self.counts.setdefault(word, [0] * train.n_classes)[label] += 1

    def predict_proba(self, texts):
        totals = np.sum(list(self.counts.values()), axis=0) + self.smoothing * len(self.counts)
        scores = np.zeros((len(texts), len(totals)))
        for row, words in enumerate(texts.tokens):
            for word in set(words) & self.counts.keys():
                scores[row] += np.log((np.array(self.counts[word]) + self.smoothing) / totals)
        scores = np.exp(scores - scores.max(1, keepdims=True))
        return scores / scores.sum(1, keepdims=True)

    def save(self, directory):
        (directory / "counts.json").write_text(json.dumps(self.counts), encoding="utf-8")

    def load(self, directory):
        self.counts = json.loads((directory / "counts.json").read_text(encoding="utf-8"))


def install_plugin(site, name, source):
    """Lay out a distribution in `site`, as pip would."""
    module = name.replace("-", "_")
    info = site / f"{module}-1.0.dist-info"
    info.mkdir(parents=True)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"
    (info / "METADATA").write_text(metadata, encoding="utf-8")
    (info / "entry_points.txt").write_text(f"[tourism_nlp]\nmain = {module}\n", encoding="utf-8")
    (site / f"{module}.py").write_text(textwrap.dedent(source), encoding="utf-8")


def make_plugin_source(*records):
    """The source of a plugin module that returns `Record(...)` for each argument list."""
    arguments_source = ", ".join(f"Record(*{record!r})" for record in records)
    return f"""
        from tourism_nlp import Record, hookimpl

        @hookimpl
        def tourism_nlp_components():
            return [{arguments_source}]
    """


def list_extra_modules(extra):
    """Return the top-level module of each requirement in an extra of pyproject.toml."""
    pyproject = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    requirements = pyproject["project"]["optional-dependencies"][extra]
    names = [re.match(r"[\w-]+", requirement)[0] for requirement in requirements]
    module_names = {"scikit-learn": "sklearn", "fasttext-community": "fasttext"}
    return [module_names.get(name, name.replace("-", "_")) for name in names]


TRAIN_EXTRA = list_extra_modules("train")


def run_python(code, *arguments, without=()):
    """Run code in a new interpreter in which the modules `without` are not installed."""
    preamble = f"import sys\nsys.modules.update(dict.fromkeys({list(without)!r}))\n"
    command = [sys.executable, "-c", preamble + textwrap.dedent(code), *map(str, arguments)]
    environment = os.environ | {"PYTHONUTF8": "1"}
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
