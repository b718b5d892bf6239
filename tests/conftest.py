"""Tests share a compile cache of their own, and Hypothesis always draws the same examples."""

import gc
import os
from pathlib import Path

from hypothesis import settings

os.environ.setdefault("FAIRGAME_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "compiled"))
os.environ["MPLBACKEND"] = "Agg"
# Numba makes millions of objects, and at the usual threshold the collector walks a large heap again and again.
gc.set_threshold(50_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
