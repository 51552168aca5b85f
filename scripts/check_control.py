"""Run presets or environments on ten seeds, and count those whose champions pass.

python scripts/check_control.py CartPole-v1 cartpole mountain-car
"""

import argparse
import tempfile
import time
from statistics import median

import morpho


def passes(source: str, retest) -> bool:
    if source == "cartpole":
        return retest.fitness >= 950
    return sum(reward > -200 for reward in retest.fitnesses) >= 95  # the mountain car reached its flag


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    print(
        "| Given | Seeds that pass | Median retest | Worst | Median seconds | Most |",
        "|---" * 6 + "|",
        sep="\n",
    )
    for source in options.sources:
        retests, seconds, passed = [], [], 0
        for seed in range(20, 30):
            with tempfile.TemporaryDirectory() as folder:
                began = time.perf_counter()
                run = morpho.evolve(control=source, seed=seed, out=folder, workers=options.workers)
                seconds.append(time.perf_counter() - began)
                retest = morpho.load(run).retest
                retests.append(retest.fitness)
                passed += retest.fitness >= run.problem.goal if "-v" in source else passes(source, retest)
        figures = median(retests), min(retests), median(seconds), max(seconds)
        print(f"| `{source}` | {passed} | {' | '.join(f'{each:.1f}' for each in figures)} |", flush=True)
