#!/usr/bin/env python3
"""Runs tasks on Slurm: slurm.pl [options] [JOB=1:N] LOG command...  See docs/jobs.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from seld.jobs.cluster import main
from seld.jobs.schedulers import Slurm

sys.exit(main(Slurm(), Path(__file__).resolve().parents[1] / "conf", sys.argv[1:]))
