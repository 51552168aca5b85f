"""Set up if need be, then run the tests. Arguments go to pytest."""

import os
import sys

from environment import ROOT, run_module

os.chdir(ROOT)
parallel = ("--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal")
run_module("pytest", "--quiet", *parallel, *sys.argv[1:], extras="[dev]")
