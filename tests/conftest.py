import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_outside_world(monkeypatch, request):
    """No test sees the user's token, proxy or profiler, and the API has no address but a mock's."""
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name in (
            "GH_TOKEN",
            "GITHUB_TOKEN",
            "FORCE_COLOR",
            "NO_COLOR",
            "COLUMNS",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASMVIEW_GITHUB_API", "unset:")
    if not request.node.get_closest_marker("live"):
        monkeypatch.setenv("ASMVIEW_ASYNC_PROFILER", os.devnull)


@pytest.fixture
def asmview():
    """Runs the command in the project's root."""

    def run(*args, stdin="", **env):
        command = [sys.executable, "-m", "asmview", *map(str, args)]
        return subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=ROOT, env=os.environ | env
        )

    return run


@pytest.fixture
def needs():
    """Skips a test whose tool is missing. CI installs them all, so there it fails."""

    def check(found, name):
        if not found:
            (pytest.fail if os.environ.get("ASMVIEW_TEST_TOOLS") else pytest.skip)(f"needs {name}")
        return found

    return check
