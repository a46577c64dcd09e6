"""`tourism-nlp plugins`."""

import importlib.util
from typing import get_args

from tourism_nlp import registry
from tourism_nlp.cli.options import print_stderr
from tourism_nlp.utils.text_table import format_table


def plugins() -> None:
    """List the installed models, classifiers, preprocessors, languages and commands."""
    rows = [
        (kind, record.name, record.distribution, _format_summary(record))
        for kind in get_args(registry.Kind)
        for record in sorted(registry.components(kind), key=lambda record: record.name)
    ]
    print(format_table(("KIND", "NAME", "PACKAGE", "SUMMARY"), rows))
    for message in registry.get_plugin_errors():
        print_stderr(message)


def _format_summary(record: registry.Record) -> str:
    packages = (name.partition(".")[0] for name in record.needs)
    missing = [name for name in packages if importlib.util.find_spec(name) is None]
    return record.summary + (f" (not installed: {', '.join(missing)})" if missing else "")
