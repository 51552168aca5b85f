"""`python -m morpho.search` is `morpho search`."""

from morpho.cli.running import run
from morpho.cli.search import search

if __name__ == "__main__":
    run(search)
