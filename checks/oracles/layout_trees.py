"""Prints a hash of each file's syntax tree by Python's `ast`, or `error`. The paths come on standard input."""

import ast
import hashlib
import sys
import warnings
from pathlib import Path

warnings.simplefilter("ignore")
for path in sys.stdin.read().splitlines():
    try:
        print(hashlib.sha1(ast.dump(ast.parse(Path(path).read_bytes())).encode()).hexdigest())
    except (SyntaxError, ValueError):
        print("error")
