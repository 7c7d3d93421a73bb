"""The `arcmix` command, which is the C++ program."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "arcmix", ["arcmix", *sys.argv[1:]])


if __name__ == "__main__":
    main()
