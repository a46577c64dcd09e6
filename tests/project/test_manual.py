"""Runs each page's `python` and `bash` blocks, in order, in a directory of its own."""

import ast
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tourism_nlp.cli import main

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(python|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [
        ROOT / "README.md",
        *sorted(ROOT.glob("docs/**/*.md")),
        *ROOT.glob("plugins/*/models/*/README.md"),
    ]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


def assert_commented_results(code):
    """Turn each line `expression  # literal` of `code` into an assertion."""

    def make_assertion(match):
        expression, comment = match.groups()
        try:
            expected = ast.literal_eval(comment)
        except (SyntaxError, ValueError):
            return match[0]
        return match[0] if "..." in comment else f"assert ({expression}) == {expected!r}"

    return re.sub(r"^(?:print)?([\w.]*\(.*\))  # (.*)$", make_assertion, code, flags=re.MULTILINE)


@pytest.mark.parametrize("line", ["sorted('ba')  # ['b', 'a']", "print(len('a'))  # 2"])
def test_assert_commented_results_detects_wrong_result(line):
    with pytest.raises(AssertionError):
        exec(assert_commented_results(line))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_page_examples_run(page, tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples/reviews.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(assert_commented_results(code), str(page), "exec"), namespace)
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            assert program == "tourism-nlp"
            main(arguments)
            if "-o" in arguments:
                assert Path(arguments[arguments.index("-o") + 1]).exists()


def test_mkdocs_builds_in_strict_mode(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert "--text-column" in (tmp_path / "reference/cli/index.html").read_text(encoding="utf-8")
