"""Run examples/shaping.toml, and count the seeds that found the flag."""

from pathlib import Path
from statistics import median

import morpho

if __name__ == "__main__":
    study = morpho.experiment(Path(__file__).parents[1] / "examples/shaping.toml")
    print("| Reward | Seeds that ever reached the flag | Champions that usually do | Median retest |")
    print("|---|---|---|---|")
    for name, runs in study.runs.items():
        # Only the flag ends an episode early, and only the flag pays more than the fuel costs.
        found = sum(run.history().steps.min() < run.problem.steps_per_episode for run in runs)
        retests = [morpho.load(run).retest for run in runs]
        reliable = sum(median(retest.fitnesses) > 0 for retest in retests)
        print(f"| {name} | {found} | {reliable} | {median(retest.fitness for retest in retests):.1f} |")
    print(*study.conclusions)
