import os
import sys

# `python -m` looks for every module in the working folder first, and submissions may lie there.
if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):  # noqa: PTH109, PTH120
    del sys.path[0]

from grader.cli import main

sys.exit(main())
