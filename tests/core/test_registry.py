import sys

import pytest
from doubles import TRAIN_EXTRA, make_plugin_source, run_python

import tourism_nlp
from tourism_nlp import MissingExtraError, PluginError, registry

BUILT_IN = {
    "model": "electra-zh electra-es electra-en mi-zh mi-es mi-en",
    "preprocessor": "plain zh es en zh-paper es-paper",
    "language": "zh es en",
    "classifier": "electra bert roberta textcnn textrnn textrcnn textrnn-att cnn lstm parallel-cnn "
    "cnn-lstm cnn-lstm-att svm knn mi mi-paper",
    "command": "predict report train evaluate compare ablate features pretrain distill bench "
    "plugins import-hf export-hf",
}


@pytest.mark.parametrize("kind", BUILT_IN)
def test_components_lists_every_built_in(kind):
    records = [r for r in tourism_nlp.components(kind) if r.distribution == "tourism-nlp"]
    assert sorted(record.name for record in records) == sorted(BUILT_IN[kind].split())
    assert all(record.resolve() and record.summary for record in records)


def test_components_imports_no_heavy_module():
    code = "import tourism_nlp; tourism_nlp.components(); print(*sys.modules)"
    assert not {*TRAIN_EXTRA, "polars", "onnxruntime"} & set(run_python(code).split())


@pytest.mark.parametrize(
    ("name", "source", "cause"),
    [
        ("raises", "raise RuntimeError('boom')", "RuntimeError: boom"),
        ("exits", "import sys; sys.exit(3)", "SystemExit: 3"),
        ("no-hook", "", "no tourism_nlp_components hook"),
        ("bad-kind", make_plugin_source(("widget", "w", "a:b")), "not a Record of a known kind"),
        ("hook-raises", make_plugin_source(("classifier",)), "TypeError"),
    ],
)
def test_discovery_isolates_broken_plugin(install, name, source, cause):
    install(name, source)
    [message] = registry.get_plugin_errors()
    assert name in message
    assert cause in message
    assert tourism_nlp.preprocessor("zh").clean("門票") == "门票"


def test_name_conflict_requires_qualified_name(install):
    install(
        "duplicate", make_plugin_source(("preprocessor", "zh", "tourism_nlp.preprocessing:Plain"))
    )
    with pytest.raises(PluginError, match=r"(?=.*duplicate:zh)(?=.*tourism-nlp:zh)"):
        tourism_nlp.preprocessor("zh")
    assert "duplicate:zh" in registry.get_plugin_errors()[0]
    assert tourism_nlp.preprocessor("duplicate:zh").clean("門票") == "門票"
    assert tourism_nlp.load("electra-zh").predict("风景很美") == "positive"


def test_create_reports_unimportable_target(install):
    install(
        "unimportable", make_plugin_source(("classifier", "unimportable", "no_such_module:Model"))
    )
    with pytest.raises(PluginError, match="unimportable:unimportable cannot be imported"):
        tourism_nlp.create("unimportable")


def test_create_reports_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(MissingExtraError, match=r'pip install "tourism-nlp\[train\]"'):
        tourism_nlp.create("bert")
