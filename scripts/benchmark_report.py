"""Time the report and a video, start-up included. Give it the folder of examples/ten-seeds.toml."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(name: str, *arguments: object) -> None:
    """The last argument is the file that the command writes."""
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "morpho", *map(str, arguments)], check=True, capture_output=True)
    megabytes = Path(str(arguments[-1])).stat().st_size / 1e6
    print(f"| {name} | {time.perf_counter() - began:.1f} | {megabytes:.1f} |", flush=True)


if __name__ == "__main__":
    seeds = Path(sys.argv[1], "default")
    with tempfile.TemporaryDirectory() as scratch:
        page, video = Path(scratch, "page.html"), Path(scratch, "video.mp4")
        copies = [shutil.copytree(seeds, Path(scratch, name)) for name in "abc"]
        print("| Output | Seconds | MB |\n|---|---|---|")
        timed("Report of a default run", "report", seeds / "seed-20", "--out", page)
        timed("Report of 30, as three conditions", "report", *copies, "--out", page)
        timed("Video of 10 s", "replay", seeds / "seed-20", "--steps", 2400, "--video", video)
        race = "--generation", "0,100,200,500", "--steps", 2400
        timed("Video of a 10 s race of four", "replay", seeds / "seed-20", *race, "--video", video)
