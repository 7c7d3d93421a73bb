"""The `arcmix` command, which is the C++ program."""

import os
import signal
import sys
from pathlib import Path

from arcmix import _core

# An editable install has what was built in another folder than this file.
PROGRAM = Path(_core.__file__).parent / "bin" / "arcmix"


def main() -> None:
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(PROGRAM, ["arcmix", *sys.argv[1:]])


if __name__ == "__main__":
    main()
