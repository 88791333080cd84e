"""The command line: parse, call, print."""

from hybrid.cli.commands import app

__all__ = ["app"]
