"""One EnergyPlus run, as a program of its own: a crash in the engine takes only this process down.

python child.py ENGINE ARGUMENT...

ENGINE is the executable, or else the folder that holds the library and `pyenergyplus`.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path


def _when_parent_goes(action: Callable[[], object]) -> None:
    # The parent holds the other end of standard input and never writes. It closes it to stop the run, and so does
    # its death. On Windows, loading a library waits for any read of standard input, so the pipe is moved off it.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        action()

    threading.Thread(target=watch, daemon=True).start()


def main(engine: str, *arguments: str) -> int:
    if Path(engine).is_file():
        process = subprocess.Popen([engine, *arguments], stdin=subprocess.DEVNULL)
        _when_parent_goes(process.kill)
        return process.wait()

    _when_parent_goes(lambda: os._exit(1))
    sys.path.insert(0, engine)
    from pyenergyplus.api import EnergyPlusAPI

    api = EnergyPlusAPI()
    state = api.state_manager.new_state()
    api.runtime.set_console_output_status(state, False)
    return api.runtime.run_energyplus(state, list(arguments))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
