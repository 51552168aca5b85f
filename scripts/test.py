"""Set up if need be, then run the tests. Arguments go to pytest."""

import os
import sys

from environment import ROOT, run_module

os.chdir(ROOT)
run_module("pytest", "--quiet", "--numprocesses=auto", "--maxprocesses=4", *sys.argv[1:], extras="[dev]")
