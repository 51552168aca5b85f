"""`python -m morpho` is the `morpho` command."""

from morpho.cli import main

if __name__ == "__main__":
    main()
