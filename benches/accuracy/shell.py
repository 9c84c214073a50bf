"""Runs other programs, and turns their failures into one kind of error."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

TIME_LIMIT = 900
LINES_QUOTED = 15


class BenchmarkError(Exception):
    """Something the benchmark needs is missing or broken; the text says what."""


def run(
    *command: str | Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> subprocess.CompletedProcess[str]:
    """Runs a command that must succeed. `env` adds to the environment."""
    program = command[0]
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIME_LIMIT,
            check=False,
        )
    except OSError as error:
        raise BenchmarkError(f"cannot start `{program}`: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise BenchmarkError(f"`{program}` did not finish in {TIME_LIMIT} seconds") from error
    if done.returncode != 0:
        said = done.stdout.splitlines()[-LINES_QUOTED:] + done.stderr.splitlines()[-LINES_QUOTED:]
        quoted = "".join(f"\n    {line[:200]}" for line in said)
        raise BenchmarkError(f"`{program}` exited with {done.returncode}:{quoted}")
    return done


def lines(text: str) -> list[str]:
    """Splits JSON lines. `str.splitlines` would also split at a U+2028 inside a string."""
    return [line for line in text.split("\n") if line]
