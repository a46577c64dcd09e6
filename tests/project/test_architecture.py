"""Rules between modules. The layers are import-linter contracts in pyproject.toml."""

import ast
import graphlib
import importlib
import runpy
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[2]
GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))
PUBLIC_MODULES = {*GENERATOR["USER_API_MODULES"], *GENERATOR["PLUGIN_API_MODULES"]}
BUILT_IN_PLUGINS = sorted(ROOT.glob("plugins/tourism_nlp_*"))


def list_core_references(source):
    """Return the dotted path of every core name that `source` imports or reads from a module."""
    nodes = list(ast.walk(ast.parse(source)))
    bindings = {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            if path.partition(".")[0] == "tourism_nlp":
                bindings[alias.asname or alias.name] = path
    attributes = {
        f"{module}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute)
        and (module := bindings.get(ast.unparse(node.value))) in PUBLIC_MODULES
    }
    return {*bindings.values(), *attributes}


def find_private_references(source):
    def is_public(path):
        module, _, name = path.rpartition(".")
        return module in PUBLIC_MODULES and name in importlib.import_module(module).__all__

    return {path for path in list_core_references(source) - PUBLIC_MODULES if not is_public(path)}


@pytest.mark.parametrize(
    "plugin", [*BUILT_IN_PLUGINS, ROOT / "plugins/example"], ids=lambda path: path.name
)
def test_plugin_imports_only_public_api(plugin):
    sources = [path.read_text(encoding="utf-8") for path in plugin.rglob("*.py")]
    assert sources
    assert set().union(*map(find_private_references, sources)) == set()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from tourism_nlp import Record", []),
        ("from tourism_nlp.pipeline.manifest import Manifest", ["pipeline.manifest.Manifest"]),
        ("def f():\n    from tourism_nlp.registry import GROUP", ["registry.GROUP"]),
        ("from tourism_nlp import registry as r\nr.GROUP", ["registry.GROUP"]),
        ("import tourism_nlp\ntourism_nlp.loading.load", ["loading"]),
        ("import tourism_nlp.plugin", ["plugin"]),
    ],
)
def test_find_private_references_detects_each_import_form(source, expected):
    assert find_private_references(source) == {f"tourism_nlp.{name}" for name in expected}


def test_import_graph_has_no_cycle():
    """grimp counts imports inside functions and under TYPE_CHECKING."""
    packages = ["tourism_nlp", *(plugin.name for plugin in BUILT_IN_PLUGINS)]
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(graphlib.TopologicalSorter(imports).static_order()) == graph.modules


def test_generated_pages_are_up_to_date(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    pages = GENERATOR["generate_pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run: python docs/generate.py"
