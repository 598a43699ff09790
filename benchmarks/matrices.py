"""The CPU time of the labelled claims about matrices, each checked in this process."""

import statistics
import time
from pathlib import Path

from verify.checking.trust import trusted_result
from verify.language.files import load_file
from verify.results import Settings

CLAIMS = Path(__file__).parent.parent / "tests" / "claims" / "matrices"


def run() -> list[tuple[str, float, float | None]]:
    seconds = []
    for claim in (entry for path in sorted(CLAIMS.glob("*.toml")) for entry in load_file(path).entries):
        started = time.process_time()
        trusted_result(claim, Settings(timeout=10))
        seconds.append(time.process_time() - started)
    return [
        (f"the median of {len(seconds)} claims about matrices", statistics.median(seconds), None),
        ("the slowest of them", max(seconds), None),
    ]
