"""Time the README's fast command, and retest its champions in PyBullet, on seeds 20-24."""

import subprocess
import tempfile
import time
from statistics import median

from measuring import MORPHO

import morpho

FAST = ("search", "--algorithm", "halving", "--engine", "mujoco", "--budget", "2000000")

seconds, metres = [], []
for seed in range(20, 25):
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        subprocess.run(
            [*MORPHO, *FAST, "--seed", str(seed), "--out", folder], capture_output=True, check=True
        )
        seconds.append(time.perf_counter() - began)
        metres.append(morpho.evaluate(folder, engine="pybullet").retest_metres)
    print(f"seed {seed}: {seconds[-1]:.1f} s, {metres[-1]:.1f} m", flush=True)
print(f"median: {median(seconds):.1f} s, {median(metres):.1f} m")
