#!/usr/bin/env python3
import os
import sys

sys.path.insert(1, "@PYTHON@")  # where ctl keeps the pyrunner package
from pyrunner import PyRunner

if __name__ == "__main__":
    config = os.path.join(os.path.dirname(os.path.realpath(__file__)), "config")
    app = PyRunner(config_file=os.path.join(config, "app_profile"), proc_file=os.path.join(config, "@NAME@.lst"))
    sys.exit(app.execute())
