import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE_FILE = Path(__file__).parents[2] / "examples" / "reviews.csv"


@pytest.mark.parametrize(("command", "output_name"), [("predict", "o.csv"), ("report", "o.html")])
def test_command_writes_nothing_to_home_directory(tmp_path, command, output_name):
    home_directory = tmp_path / "home"
    home_directory.mkdir()
    # This process has set the opt-out variables, and inheriting them would hide a regression.
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {"HOME": str(home_directory), "USERPROFILE": str(home_directory)}
    output_path = tmp_path / output_name
    subprocess.run(
        [sys.executable, "-m", "tourism_nlp", command, EXAMPLE_FILE, "-o", output_path],
        env=environment,
        check=True,
    )
    assert output_path.exists()
    assert list(home_directory.rglob("*")) == []
