"""One EnergyPlus run, as a program of its own: a crash in the engine takes only this process down."""

import os
import sys
import threading

from pyenergyplus.api import EnergyPlusAPI


def _exit_with_parent() -> None:
    # The parent holds the other end of standard input and never writes, so this returns when it dies.
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    api = EnergyPlusAPI()
    state = api.state_manager.new_state()
    api.runtime.set_console_output_status(state, False)
    sys.exit(api.runtime.run_energyplus(state, ["-w", "in.epw", "in.idf"]))
