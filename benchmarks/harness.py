"""What every benchmark needs: the data, a clock and a table."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from isogloss.runtime.cache import cache_folder

COMMAND = str(Path(sys.executable).with_name("isogloss"))
# On Linux a process inherits its parent's peak memory, so a small one goes between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)
"""


def data_path(*parts):
    """A path under `ISOGLOSS_DATA`."""
    if not os.environ.get("ISOGLOSS_DATA"):
        sys.exit("Set ISOGLOSS_DATA to the folder that holds corpora/.")
    return Path(os.environ["ISOGLOSS_DATA"]).resolve().joinpath(*parts)


def cpu_time(function, *arguments, **options):
    """The CPU seconds that a call takes in this process, and its result."""
    start = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - start, result


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self):
        return f"{self.cpu:.1f} / {self.wall:.1f} / {self.megabytes:.0f}"


def measure(arguments, environment=os.environ):
    """What a process and its children cost. Only the built encoders are kept from the cache."""
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "encoders").symlink_to(cache_folder() / "encoders")
        run = subprocess.run(
            [sys.executable, "-c", _LAUNCHER, *arguments],
            env=environment | {"ISOGLOSS_CACHE": cache},
            capture_output=True,
            text=True,
            check=True,
        )
    status, *cost = map(float, run.stdout.split())
    if status not in (0, 1):
        sys.exit(f"{arguments} failed: {run.stderr}")
    return Cost(*cost)


def print_table(header, rows):
    """Print a Markdown table, as the docs hold it."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
