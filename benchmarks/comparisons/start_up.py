"""The whole of `fairgame simulate pig -n 1000`, over `python -c "import numba, pandas"`, by the clock on the wall."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import Ratio
from fairgame.authoring.loading import BUNDLED_FOLDER

ROUNDS = 5


def measure(_scale: float) -> dict[str, Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        file, times = Path(folder) / "pig.py", []
        for _ in range(ROUNDS + 1):
            # A new constant in the step, so that no earlier run has compiled this file.
            edit = f"table.win(table.seat + 0 * {time.time_ns()})"
            file.write_text((BUNDLED_FOLDER / "pig.py").read_text().replace("table.win(table.seat)", edit))
            assert edit in file.read_text()
            simulate = ("-m", "fairgame", "simulate", str(file), "-n", "1000")
            times.append([_seconds(*words) for words in (simulate, simulate, ("-c", "import numba, pandas"))])
    edited, cached, imports = map(statistics.median, zip(*times[1:], strict=True))
    return {
        "cached": Ratio(cached / imports, f"{cached:.2f} s against {imports:.2f} s", most=2),
        "just after an edit": Ratio(edited / imports, f"{edited:.2f} s against {imports:.2f} s", most=6),
    }


def _seconds(*words: str) -> float:
    begun = time.perf_counter()
    subprocess.run([sys.executable, *words], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - begun
