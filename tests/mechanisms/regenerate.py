#!/usr/bin/env python3
"""Rewrites expected/ for the named cases, or for all. Needs `pip install neuron` and a C++ compiler."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES, HERE, ROOT, write_model

for case in sys.argv[1:] or CASES:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, ROOT / "bench/run_neuron.py", write_model(case, folder), "--out", folder]
        subprocess.run(command, check=True)
        (HERE / "expected" / case).mkdir(parents=True, exist_ok=True)
        for name in ["spikes.csv", "traces.csv"]:
            shutil.copy(Path(folder, name), HERE / "expected" / case)
