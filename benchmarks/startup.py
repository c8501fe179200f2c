"""Times the answers that need no browser, beside a Python that does nothing.

Run: python -m benchmarks.startup
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 21
SETTINGS = 'legacy = "http://localhost:8080"\nmigrated = "http://localhost:4321"\n'
MISTAKES = {"key": "explor = false", "selector": '[[mask]]\nselect = "a["\nwhy = "an advert"'}
# The arguments of Python, and the exit code that they must give. The first is the yardstick.
JOBS = {
    "python -c pass": (["-c", "pass"], 0),
    "gates --help": (["-m", "gates", "--help"], 0),
    "an unknown key": (["-m", "gates", "verify", "key"], 2),
    "an invalid selector": (["-m", "gates", "verify", "selector"], 2),
}


def seconds_for(root: Path, arguments: list[str], exit_code: int) -> float:
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, text=True)
    if done.returncode != exit_code:
        sys.exit(f"{arguments} exited with {done.returncode}, so the figures mean nothing:\n{done.stderr}")
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "gates.toml").write_text(SETTINGS)
        (root / "contracts").mkdir()
        for name, mistake in MISTAKES.items():
            (root / f"contracts/{name}.toml").write_text(f'legacy = "/a"\nmigrated = "/a"\n{mistake}\n')
        rounds = [[seconds_for(root, *job) for job in JOBS.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(JOBS, medians, strict=True):
        print(f"{name:20} {seconds * 1000:4.0f} ms  {seconds / medians[0]:4.1f}×")


if __name__ == "__main__":
    main()
