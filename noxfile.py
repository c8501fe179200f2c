"""Development tasks. They run in the current environment, which `scripts/setup` prepares."""

import os
import sys

import nox

nox.options.sessions = ["lint", "tests"]
nox.options.default_venv_backend = "none"


def run_module(session: nox.Session, *args: str) -> None:
    """Through this interpreter, so that `.venv/bin/nox` works without activating the environment."""
    session.run(sys.executable, "-m", *args)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, formatting and types."""
    run_module(session, "ruff", "check", ".")
    run_module(session, "ruff", "format", "--check", ".")
    run_module(session, "mypy", "gates")


@nox.session
def tests(session: nox.Session) -> None:
    """Run every test, the real stack included. Arguments after -- go to pytest."""
    run_module(session, "pytest", *session.posargs)


@nox.session
def serve(session: nox.Session) -> None:
    """Serve the legacy site on port 8080 and the migrated one on 4321. Takes -- --dev and -- --fault NAME."""
    # Take nox's place: on Ctrl-C it kills a child within a second, before that has stopped its servers.
    os.execv(sys.executable, [sys.executable, "-m", "fixtures.stack", *session.posargs])


@nox.session
def nightly(session: nox.Session) -> None:
    """Draft and verify every page of the fixture site, in .nox/nightly. Takes -- --plant, and pages to verify."""
    os.execv(sys.executable, [sys.executable, "-m", "benchmarks.nightly", *session.posargs])


@nox.session
def benchmark(session: nox.Session) -> None:
    """Run one of benchmarks/, such as -- scaling or -- fixture repeats. By default, the quick ones."""
    for name, *arguments in (
        [session.posargs] if session.posargs else [["startup"], ["scaling"], ["report"], ["fixture"]]
    ):
        run_module(session, f"benchmarks.{name}", *arguments)
