"""Time `morpho search --preset fast` on seeds 20-29, and check its champions. Further options go to it.

Runs are kept under runs/benchmark, and each is timed as it is made. Delete them to start afresh.
"""

import subprocess
import time
from statistics import fmean

import click
from measuring import CACHE, MORPHO

import morpho

RIVALS = {
    "The classic search, on seed 20": ((20,), ()),
    "Halving in PyBullet, on seeds 20-22": ((20, 21, 22), ("--algorithm", "halving")),
}


def timed_run(seed: int, *options: str) -> tuple[morpho.Run, float]:
    """A search with the seconds that its whole command took, start-up and retests included."""
    folder = CACHE / "-".join(["timed", *(option.lstrip("-") for option in options)]) / f"seed-{seed}"
    if not folder.exists():
        began = time.perf_counter()
        command = [*MORPHO, "search", "--seed", str(seed), "--out", folder, *options]
        subprocess.run(command, capture_output=True, check=True)
        (folder / "seconds.txt").write_text(str(time.perf_counter() - began))
    return morpho.Run(folder), float((folder / "seconds.txt").read_text())


def row(label: object, seconds: float, home: float, judged: float, *slides: float) -> str:
    return f"{label:>4}  {seconds:7.1f}  {home:5.1f}  {judged:8.1f}  {judged / home:4.0%}  " + "".join(
        f"{slide:6.2f}" for slide in slides
    )


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1)
def main(options: tuple[str, ...]) -> None:
    morpho.evaluate("walker", engine="rigid")  # which compiles it, if need be
    print("seed  seconds  rigid  pybullet  kept  without friction, in each")
    rows = []
    for seed in range(20, 30):
        run, seconds = timed_run(seed, "--preset", "fast", *options)
        summary = run.summary()
        slides = [
            morpho.evaluate(run, engine=name, ground_friction=0).retest_metres
            for name in ("rigid", "pybullet")
        ]
        rows.append((seconds, summary["retest_metres"], summary["judge_retest_metres"], *slides))
        print(row(seed, *rows[-1]), flush=True)
    means = list(map(fmean, zip(*rows, strict=True)))
    print(row("mean", *means))
    for name, (seeds, rival_options) in RIVALS.items():
        runs, times = zip(*(timed_run(seed, *rival_options) for seed in seeds), strict=True)
        metres, seconds = fmean(run.summary()["retest_metres"] for run in runs), fmean(times)
        print(f"{name}: {metres:.1f} m in {seconds:.0f} s, {seconds / means[0]:.2f} times as long")


if __name__ == "__main__":
    main()
