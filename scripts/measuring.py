"""What the benchmarks share."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import morpho

CACHE = Path(__file__).resolve().parents[1] / "runs" / "benchmark"
SIZES = (4, 8, 16)
MORPHO = (sys.executable, "-m", "morpho")


def kept_run(name: str, **settings) -> morpho.Run:
    """A finished search, which is kept for next time."""
    folder = CACHE / name
    return morpho.resume(folder) if folder.exists() else morpho.evolve(out=folder, **settings)


def evolved_robots(links: int, engine: str, generations: int) -> list[morpho.Champion]:
    """Five lineages' best, from a search whose bodies keep one size."""
    body = {"min_initial_links": links, "max_initial_links": links, "max_depth": 5}
    body |= {"add_links_odds": 0, "remove_link_odds": 0}
    run = kept_run(
        f"{engine}-{links}", seed=100 + links, population=5, generations=generations, engine=engine, **body
    )
    return [run.best(lineage) for lineage in range(5)]


def least_cpu_seconds(rivals: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each rival's best time. They take turns, so a busy moment on the machine favours none."""
    times = [[] for _ in rivals]
    for _ in range(rounds):
        for rival, taken in zip(rivals, times, strict=True):
            began = time.process_time()
            rival()
            taken.append(time.process_time() - began)
    return [min(taken) for taken in times]
