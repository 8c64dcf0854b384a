#!/usr/bin/env python3
"""Runs tasks on this machine: run.pl [options] [JOB=1:N] LOG command...  See docs/jobs.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from seld.jobs.local import main

sys.exit(main(sys.argv[1:]))
