import json
import shlex

import pytest
from typer.testing import CliRunner

import rouge_lab as rl
from rouge_lab.cli.app import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(line, *, status=0, stdin=None):
        result = CliRunner().invoke(app, shlex.split(line), stdin, prog_name="rouge-lab")
        assert result.exit_code == status, result.output
        assert "Traceback" not in result.output
        if status == 2:
            assert not result.stdout
        return result

    return run


@pytest.fixture
def run_json(run):
    def run_json(line, **options):
        return json.loads(
            run(f"{line} --format json", **options).stdout, parse_constant=pytest.fail
        )

    return run_json


@pytest.fixture
def sample(tmp_path):
    """Write the sample to sample.csv, and return it."""
    frame = rl.datasets.load("sample").drop(columns="source")
    rl.write_table(frame, tmp_path / "sample.csv")
    return frame
