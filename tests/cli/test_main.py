import os
import subprocess
import sys

import pytest
from doubles import TRAIN_EXTRA, run_python

import tourism_nlp
from tourism_nlp import registry
from tourism_nlp.cli.options import parse_options


def test_main_help_imports_no_heavy_module():
    code = """
        from tourism_nlp.cli import main
        for line in ("--help", "plugins", "predict --help", "train --help"):
            main(line.split())
        print(*sys.modules)
    """
    *output, modules = run_python(code).splitlines()
    assert {*TRAIN_EXTRA, "polars", "onnxruntime"}.isdisjoint(modules.split())
    assert all(record.name in "".join(output) for record in registry.components())


def test_main_version_prints_package_version(run):
    assert run("--version").out == f"tourism-nlp {tourism_nlp.__version__}\n"


def test_main_usage_error_points_to_command_help(run):
    result = run("predict", "--no-such-option")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "tourism-nlp predict --help" in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_main_unwinds_stack_on_termination_signal(name):
    code = f"""
        import signal
        from tourism_nlp import cli, registry
        signal.signal(signal.{name}, signal.SIG_DFL)
        registry.get_plugin_errors = lambda: signal.raise_signal(signal.{name})
        try:
            cli.main(["plugins"])
        except SystemExit as stop:
            print(stop.code - signal.{name})
    """
    assert run_python(code).endswith("128")


def test_main_unknown_command_lists_valid_names(run):
    result = run("predcit")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "predict" in result.err


def test_main_runs_plugin_command_beside_broken_plugin(tmp_path):
    info = tmp_path / "extra-1.dist-info"
    info.mkdir()
    files = {
        info / "METADATA": "Name: extra\nVersion: 1\n",
        info / "entry_points.txt": "[tourism_nlp]\ngood = good\nbad = bad\n",
        tmp_path / "bad.py": "raise SystemExit('gone')",
        tmp_path / "good.py": "from tourism_nlp import Record, hookimpl\n"
        "def hello(name: str): print('hola', name)\n"
        "@hookimpl\n"
        "def tourism_nlp_components(): return [Record('command', 'hello', 'good:hello')]\n",
    }
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")

    def run_command(*arguments):
        line = [sys.executable, "-m", "tourism_nlp", *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)

    assert run_command("hello", "Ana").stdout == "hola Ana\n"
    assert "Plugin 'bad' of extra failed" in run_command("plugins").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_main_exits_quietly_on_closed_pipe_in_legacy_locale(small_models):
    line = [sys.executable, "-m", "tourism_nlp", "predict", "-", "-m", small_models["zh"]]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(line, env=os.environ | {"PYTHONIOENCODING": "ascii"}, **pipes) as process:
        process.stdin.write("风景很美\n".encode() * 20_000)
        process.stdin.close()
        process.stdout.readline()
        assert process.stdout.readline().decode().startswith("风景很美,")
        process.stdout.close()
        assert process.stderr.read().count(b"\n") == 1


def test_parse_options_converts_values():
    pairs = ["learning-rate=1e-4", "sizes=[2, 3]", "on=false", "off=False", "backbone=a/b=c"]
    assert parse_options(pairs) == {
        "learning_rate": 1e-4,
        "sizes": [2, 3],
        "on": False,
        "off": False,
        "backbone": "a/b=c",
    }
