"""What every benchmark needs: the data, a clock and a table."""

import os
import sys
import time
from pathlib import Path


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


def print_table(header, rows):
    """Print a Markdown table, as the docs hold it."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
