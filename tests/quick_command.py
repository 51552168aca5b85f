"""The `morpho` command, for tests that stop a search half way.

It makes checkpoints often, so that even a short search has a half way. It draws no fitness.png, and gives up
sooner on a Dask scheduler that has gone.
"""

import sys
from unittest.mock import patch

from morpho.cli import main

if __name__ == "__main__":
    if "--scheduler" in sys.argv:
        patch("morpho.parallel.cluster._SECONDS_TO_CONNECT", 3).start()
    with (
        patch("morpho.evolution.loop._SECONDS_BETWEEN_CHECKPOINTS", 0.05),
        patch("morpho.runs.evolving.warm_up_plots"),
        patch("morpho.runs.evolving.plot_lineages"),
        patch("morpho.runs.seed_sets.plot_seeds"),
    ):
        main()
