"""What every command shares: UTF-8 output, and exit codes that mean one thing each."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from collections.abc import Collection
from typing import Any

import click

from gates.model.errors import GatesError

PASSED, DIFFERS, NOT_JUDGED, INTERRUPTED = 0, 1, 3, 130


def exit_code(verdicts: Collection[str]) -> int:
    return DIFFERS if "fail" in verdicts else NOT_JUDGED if "error" in verdicts else PASSED


def complain(error: Exception) -> None:
    from gates.report import printable

    click.echo(f"gates: {printable(str(error), keep_lines=True)}", err=True)


class Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Python's last search for garbage would take an eighth of a quick command's time.
        atexit.register(gc.freeze)
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        # Left to click and Python, each of these would exit with 1, which says that a page differs.
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, click.Abort):
            click.echo("gates: interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except GatesError as error:
            complain(error)
            ctx.exit(error.exit_code)
        except OSError as error:
            complain(error)
            ctx.exit(NOT_JUDGED)
        except Exception:
            sys.excepthook(*sys.exc_info())
            ctx.exit(NOT_JUDGED)
