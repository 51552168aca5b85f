"""Time `evaluate_many` on a search's own robots, beside that search, on two workers.

Both times are whole calls, with the workers' start-up. The search's ends at its last checkpoint, so that its
retest and plot do not flatter the batch.
"""

import tempfile
import time
from statistics import median

import click

import morpho
from morpho.runs.remaking import Remaker


def seconds_per_robot(engine: str, robots: int, seed: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        times = [time.perf_counter()]
        run = morpho.evolve(
            out=folder,
            engine=engine,
            seed=seed,
            generations=robots // 8,
            workers=2,
            watch=lambda run, totals: times.append(time.perf_counter()),
        )
        genomes = [genome for _, genome in Remaker(run.problem, run.store).every_child()]
        began = time.perf_counter()
        morpho.evaluate_many(genomes, workers=2, engine=engine)
        return (times[-1] - times[0]) / len(genomes), (time.perf_counter() - began) / len(genomes)


@click.command(help=__doc__)
@click.option("--robots", default=1000, show_default=True, help="About how many.")
@click.argument("engines", nargs=-1)
def main(robots: int, engines: tuple[str, ...]) -> None:
    print("engine    search ms  batch ms  ratio")
    for engine in engines or ("pybullet", "mujoco", "soft"):
        pairs = [seconds_per_robot(engine, robots, seed) for seed in (20, 21, 22)]
        search, batch = (1000 * median(each) for each in zip(*pairs, strict=True))
        print(
            f"{engine:10}{search:9.2f}{batch:10.2f}{median(batch / search for search, batch in pairs):7.2f}"
        )


if __name__ == "__main__":
    main()
