import json
import os
import sys
from collections import Counter

import pytest
from bench_subjects import Broken, Recorder
from doubles import run_python

import tourism_nlp
from tourism_nlp import InputError, PluginError, UnknownNameError, bench, metrics
from tourism_nlp.bench import Contender, Workload
from tourism_nlp.testing.synthetic import made_up

TEXTS, STARS = made_up("es", 120, seed=1, clauses=5)


def test_measure_interleaves_contenders_in_separate_processes(tmp_path):
    log = tmp_path / "log"
    contenders = [
        Contender(Recorder(log=str(log), tag=tag), threads=threads)
        for tag, threads in (("a", 1), ("b", 3))
    ]
    y_true = ["even" if len(text) % 2 == 0 else "odd" for text in TEXTS]
    workload = Workload.from_texts(TEXTS * 2, y_true * 2, repeats=3)
    first, second = bench.measure(contenders, workload).results
    calls = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    assert "".join(tag for tag, *_, texts in calls if texts in workload.rounds) == "abbaab"
    assert max(Counter((tag, text) for tag, *_, texts in calls for text in texts).values()) == 1
    assert len({pid for _, pid, *_ in calls} - {os.getpid()}) == 2
    assert {(tag, *threads) for tag, _, threads, _ in calls} == {("a", "1", "1"), ("b", "3", "3")}
    assert (first.macro_f1, second.agreement) == (1.0, 1.0)
    rates = sorted(timing["reviews"] / timing["seconds"] for timing in first.rounds)
    assert first.reviews_per_second == rates[1]


def test_run_time_limit_subsamples_and_omits_macro_f1(tmp_path):
    slow = Recorder(log=str(tmp_path / "log"), tag="slow", seconds_per_text=0.005)
    run = bench.run(slow, TEXTS, STARS, repeats=1, seconds=0.05)
    assert 0 < run.results[0].reviews < run.workload["timed_reviews"] / 2
    assert run.results[0].macro_f1 is None
    assert "subsample of the reviews" in str(run)


def test_run_reports_every_field_for_pipeline(small_model, tmp_path):
    texts, stars = [*TEXTS, *TEXTS[:30], None], [*STARS, *STARS[1:31], 1]
    model = tourism_nlp.load(small_model)
    run = bench.run({"$mine$": model}, texts, stars, repeats=2)
    assert "compared with the task 'rating'" in str(run)
    (result,) = run.results
    assert result.macro_f1 == metrics.macro_f1(stars, model.predict(texts, "rating")) < 1
    assert result.withheld == 1
    words = sum(
        map(len, model.preprocessor.tokens(Workload.from_texts(TEXTS, repeats=2).timed_texts))
    )
    assert result.tokens_per_second == pytest.approx(
        result.reviews_per_second * words / result.reviews
    )
    assert 0 < result.p50_ms <= result.p95_ms <= result.p99_ms
    assert result.disk_bytes == sum(f.stat().st_size for f in small_model.rglob("*") if f.is_file())
    if sys.platform == "linux":
        assert 0 < result.preprocessing_share <= 1
        assert 10e6 < result.peak_ram_bytes < 200e6
    data, table, plot = run.save(tmp_path / "out")
    saved = json.loads(data.read_bytes())
    assert saved["results"][0]["macro_f1"] == result.macro_f1
    assert saved["versions"]["tourism-nlp"] == tourism_nlp.__version__
    assert saved["hardware"]["cores"] == os.cpu_count()
    assert "$mine$" in table.read_text("utf-8")
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_run_trains_classifier_once_and_skips_inapplicable_settings():
    mi = Contender("mi", options={"preprocessor": "es"})
    contenders = bench.sweep(mi, precisions=["int8", "fp32"], batch_sizes=[1, 50])
    first, second = bench.run(contenders, TEXTS, STARS, task="rating", repeats=1).results
    assert (first.batch_size, second.batch_size, first.precision) == (1, 50, None)
    assert first.training_per_second == second.training_per_second > 0
    assert first.reviews <= len(TEXTS) / 2
    assert first.macro_f1 > 0.5


def test_run_reports_transformer_precision_and_tokens(tiny_backbone):
    options = {"backbone": tiny_backbone, "epochs": 1, "precision": "int8"}
    model = tourism_nlp.create("electra", "plain", device="cpu", **options).fit(TEXTS, STARS)
    (result,) = bench.run(Contender(model, device="cpu"), TEXTS, repeats=1).results
    timed = tourism_nlp.Views(model.preprocessor, Workload.from_texts(TEXTS, repeats=1).timed_texts)
    assert (result.device, result.precision) == ("cpu", "int8")
    per_review = result.tokens_per_second / result.reviews_per_second
    assert per_review == pytest.approx(model.classifier.encode(timed).lengths.mean())


@pytest.mark.parametrize(
    ("failure", "error", "message"),
    [
        ("exit", PluginError, "ended with status 3"),
        ("raise", PluginError, "Broken failed in the benchmark: KeyError"),
        ("drop rows", PluginError, "returned 1 labels for 4 texts"),
        ("withhold", InputError, "inflate its throughput"),
    ],
)
def test_run_reports_failing_subject(failure, error, message):
    with pytest.raises(error, match=message):
        bench.run(Broken(failure=failure), TEXTS, repeats=1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: bench.run("nonesuch"), UnknownNameError, "electra-zh"),
        (lambda: bench.run([]), InputError, "1 to 32"),
        (lambda: bench.run("mi", TEXTS), InputError, "must be trained first"),
        (lambda: bench.run("mi", TEXTS, STARS[1:]), InputError, "120 texts but 119 labels"),
        (lambda: bench.run(["zh", "es"]), InputError, "different languages"),
        (lambda: bench.run("zh", reviews=10**9), InputError, "At most"),
        (lambda: bench.run("zh", repeats=0), InputError, "repeats must be"),
        (lambda: bench.run("zh", TEXTS, seconds=0), InputError, "seconds must be"),
        (lambda: bench.sweep("zh", threads=range(1, 40)), InputError, "not 39"),
    ],
)
def test_run_rejects_invalid_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_run_accepts_classes_defined_in_calling_script():
    code = """
        import numpy as np
        from tourism_nlp import Classifier, Pipeline, bench, preprocessor

        KEYWORD = "7"

        class Keywords(bench.Subject):
            def run(self, texts):
                return [KEYWORD in text for text in texts]

        class KeywordClassifier(Classifier):
            fit = save = load = lambda *_: None

            def predict_proba(self, texts):
                return np.eye(2)[[int(KEYWORD in text) for text in texts.clean]]

        texts = [f"review {index}" for index in range(40)]
        labels = [KEYWORD in text for text in texts]
        model = Pipeline(KeywordClassifier(), preprocessor("plain")).fit(texts, labels)
        results = bench.run([Keywords(), model], texts, labels, repeats=1).results
        print([result.macro_f1 for result in results])
    """
    assert run_python(code) == "[1.0, 1.0]"
