"""Regenerate the parts of the manual that come from the source: `python docs/generate.py`."""

import contextlib
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

import tourism_nlp
from tourism_nlp.cli import main

ROOT = Path(__file__).parents[1]
MARKER = "<!-- Generated from here on by docs/generate.py. -->\n"

# The `__all__` of these modules is the public API. Plugins may import nothing else from the core.
USER_API_MODULES = [
    "tourism_nlp",
    "tourism_nlp.pipeline",
    "tourism_nlp.routing",
    "tourism_nlp.sklearn",
    "tourism_nlp.distributed",
    "tourism_nlp.tables",
    "tourism_nlp.metrics",
    "tourism_nlp.experiments",
    "tourism_nlp.bench",
    "tourism_nlp_electra.pretraining",
    "tourism_nlp_electra.distillation",
    "tourism_nlp_electra.compact",
    "tourism_nlp_electra.exchange",
    "tourism_nlp_neural.features",
]
PLUGIN_API_MODULES = [
    "tourism_nlp.registry",
    "tourism_nlp.component",
    "tourism_nlp.preprocessing",
    "tourism_nlp.classifier",
    "tourism_nlp.language",
    "tourism_nlp.testing",
    "tourism_nlp.errors",
    "tourism_nlp.text",
    "tourism_nlp.folding",
    "tourism_nlp.labels",
    "tourism_nlp.calibration",
    "tourism_nlp.screening",
    "tourism_nlp.aspects.matcher",
    "tourism_nlp.pipeline.training_data",
    "tourism_nlp.neural",
    "tourism_nlp.neural.training",
    "tourism_nlp.neural.objective",
    "tourism_nlp.utils",
    "tourism_nlp.cli.options",
    "tourism_nlp.cli.training_options",
]

_MAX_VALUE_LENGTH = 100
_LEADING_MODULES = ("tourism_nlp.loading", "tourism_nlp.pipeline.model")
_INCLUDE_BLOCK = re.compile(r"(<!-- include (\S+) -->\n```\w+\n).*?^```$", re.DOTALL | re.MULTILINE)


def format_signature(definition: Any) -> str:
    """Return `name(parameters)` without annotations, or the bare name of an attribute."""
    if not (definition.is_function or definition.is_class):
        return definition.name
    parts = []
    for parameter in definition.parameters:
        kind, name = parameter.kind.name, parameter.name
        if kind == "keyword_only" and not any(part.startswith("*") for part in parts):
            parts.append("*")
        if kind.startswith("var_"):
            parts.append(f"**{name}" if kind == "var_keyword" else f"*{name}")
        elif name not in ("self", "cls") and not name.startswith("_"):
            parts.append(name if parameter.default is None else f"{name}={parameter.default}")
    has_parentheses = parts or definition.is_function
    return f"{definition.name}({', '.join(parts)})" if has_parentheses else definition.name


def format_docstring(definition: Any) -> list[str]:
    """Return the docstring's prose as one line, then one line per documented parameter."""
    prose, entries = [], []
    for section in (
        definition.docstring.parse("google", warnings=False) if definition.docstring else ()
    ):
        if isinstance(section.value, str):
            prose.append(section.value)
        elif isinstance(section.value, list):
            entries += [
                f"`{entry.name}`: {entry.description}"
                if getattr(entry, "name", "")
                else f"{section.kind.value.capitalize()}: {entry.description}"
                for entry in section.value
            ]
    return [" ".join(text.split()) for text in (" ".join(prose), *entries)]


def describe_value(definition: Any) -> str:
    """Describe an attribute that has no docstring: by its option's help, or by a short value."""
    value = str(getattr(definition, "value", None) or "")
    if option_help := re.search(r"help='([^']*)'", value):
        return f"A command parameter. {option_help[1]}"
    return f"`{value}`" if 0 < len(value) <= _MAX_VALUE_LENGTH else ""


def format_definition(definition: Any, public_paths: set[str], indent: str = "") -> Iterator[str]:
    """Yield Markdown list items for a function, an attribute, or a class and its members.

    A class also lists what it inherits from classes that are not in `public_paths`.
    """
    prose, *entries = format_docstring(definition)
    signature = format_signature(definition)
    yield f"{indent}- **`{signature}`** {prose or describe_value(definition)}".rstrip()
    yield from (f"{indent}    - {entry}" for entry in entries)
    if definition.is_class:
        bases = [base for base in definition.mro() if base.path not in public_paths]
        members = {n: m for cls in (*bases, definition) for n, m in cls.members.items()}
        for name, member in members.items():
            if not name.startswith("_") and not member.is_alias and member.docstring:
                yield from format_definition(member, public_paths, indent + "    ")


def format_api(loader: Any, module_names: list[str], other_page: dict[str, str]) -> str:
    """Return a section per module. A name in `other_page`, `{path: link}`, is only linked."""
    lines, links = [], dict(other_page)
    public_paths = set(get_anchors(loader, USER_API_MODULES + PLUGIN_API_MODULES))
    for module_name in module_names:
        module = loader.modules_collection[module_name]
        lines += [
            "",
            f"## {module_name}",
            "",
            " ".join(module.docstring.value.split("\n\n")[0].split()),
            "",
        ]
        linked_names = []
        for name, definition in list_exports(module).items():
            if definition.path in links:
                linked_names.append(f"[`{name}`]({links[definition.path]})")
            else:
                links[definition.path] = "#" + module_name.replace(".", "")
                lines += format_definition(definition, public_paths)
        if linked_names:
            lines += ["", f"Also exports {', '.join(linked_names)}."]
    return "\n".join(lines).replace("\n\n\n", "\n\n") + "\n"


def list_exports(module: Any) -> dict[str, Any]:
    """Return the definition of each name in the `__all__` of `module`, in source order."""
    members = {str(name): module[str(name)] for name in module.exports}
    definitions = {name: m.final_target if m.is_alias else m for name, m in members.items()}

    def get_position(name: str) -> tuple[bool, str, int]:
        path = definitions[name].module.path
        return path not in _LEADING_MODULES, path, definitions[name].lineno

    return {name: definitions[name] for name in sorted(definitions, key=get_position)}


def get_anchors(loader: Any, module_names: list[str]) -> dict[str, str]:
    """Return the anchor of the first section that exports each definition, by its path."""
    return {
        definition.path: "#" + name.replace(".", "")
        for name in reversed(module_names)
        for definition in list_exports(loader.modules_collection[name]).values()
    }


def format_commands() -> str:
    """Return each built-in command's `--help`."""
    sections = []
    for record in sorted(tourism_nlp.components("command"), key=lambda record: record.name):
        if record.distribution == "tourism-nlp":
            with contextlib.redirect_stdout(io.StringIO()) as usage:
                main([record.name, "--help"])
            sections.append(f"\n## {record.name}\n\n```text\n{usage.getvalue()}```\n")
    return "".join(sections)


def format_card_links() -> str:
    """Return a link to each ready model's card."""
    cards = sorted(ROOT.glob("plugins/*/models/*/README.md"))
    return "\n" + "".join(
        f"- [{card.parent.name}](../../{card.relative_to(ROOT).as_posix()})\n" for card in cards
    )


def generate_pages() -> dict[Path, str]:
    """Return the up-to-date text of each page that has a generated part."""
    loader = griffe.GriffeLoader(search_paths=[ROOT / "src", ROOT / "plugins"])
    for package in dict.fromkeys(name.partition(".")[0] for name in USER_API_MODULES):
        loader.load(package, try_relative_path=False)
    anchors = get_anchors(loader, PLUGIN_API_MODULES)
    plugin_api_links = {path: f"plugin-api.md{anchor}" for path, anchor in anchors.items()}
    generated = {
        "reference/api.md": format_api(loader, USER_API_MODULES, plugin_api_links),
        "reference/plugin-api.md": format_api(loader, PLUGIN_API_MODULES, {}),
        "reference/cli.md": format_commands(),
        "results/model-cards.md": format_card_links(),
    }
    pages = {}
    for name, text in generated.items():
        path = ROOT / "docs" / name
        pages[path] = path.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER + text
    tutorial = ROOT / "docs/tutorials/plugin-author.md"
    pages[tutorial] = _INCLUDE_BLOCK.sub(
        lambda match: f"{match[1]}{(ROOT / match[2]).read_text(encoding='utf-8')}```",
        tutorial.read_text(encoding="utf-8"),
    )
    return pages


if __name__ == "__main__":
    os.environ["COLUMNS"] = "80"  # Help is wrapped to the terminal's width.
    for page, content in generate_pages().items():
        page.write_text(content, encoding="utf-8", newline="\n")
