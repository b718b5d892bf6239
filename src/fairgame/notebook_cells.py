"""Tells the cells of a notebook from files, and names them as the notebook does."""

import sys
from pathlib import Path
from typing import Any


def shell() -> Any:
    """Return the IPython shell that runs this process, or None."""
    return sys.modules["IPython"].get_ipython() if hasattr(sys.modules.get("IPython"), "get_ipython") else None


def cell_name(file: str) -> str | None:
    """Return a name like `Cell In[3]`, if the code of that file name came from a cell."""
    naming = getattr(getattr(shell(), "compile", None), "format_code_name", None)
    return " ".join(found) if naming and (found := naming(file)) else None


def can_run_again(file: str) -> bool:
    """Say whether code was typed in a cell or at a prompt, where a second definition is an edit and not a slip."""
    return cell_name(file) is not None or not Path(file).is_file()


def source_name(file: str) -> str:
    """Return what a designer calls the place that some code came from."""
    return cell_name(file) or Path(file).name
