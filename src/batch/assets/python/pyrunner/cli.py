import os
import sys

LAUNCHER = os.path.normpath(os.path.join(os.path.realpath(__file__), "../../../../bin/ctl"))


def main():
    """The `pyrunner` command."""
    os.execv(LAUNCHER, [LAUNCHER, "--pyrunner", *sys.argv[1:]])
