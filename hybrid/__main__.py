import sys

if not sys.flags.safe_path:
    del sys.path[0]  # The working directory. A study that someone has sent may hold a pandas.py.

from hybrid.cli import app

app(prog_name="hybrid")
