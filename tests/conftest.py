import sys

import pytest
from hypothesis import HealthCheck, settings

from graphwright._cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs a command in this process, and gives its status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["graphwright", *map(str, arguments)])
        monkeypatch.setattr("warnings.showwarning", None)  # to have it put back
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
