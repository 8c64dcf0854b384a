#!/usr/bin/env python3
"""Runs tasks on Grid Engine: queue.pl [options] [JOB=1:N] LOG command...  See docs/jobs.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from seld.jobs.cluster import main
from seld.jobs.schedulers import GridEngine

sys.exit(main(GridEngine(), Path(__file__).resolve().parents[1] / "conf", sys.argv[1:]))
