"""Tells whether code came from an IPython cell or a file, and names a cell as the notebook does."""

import sys
from pathlib import Path
from typing import Any


def ipython_shell() -> Any:
    """Return the IPython shell that runs this process, or None. This never imports IPython."""
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython() if get_ipython else None


def cell_name(file: str) -> str | None:
    """Return a name like `Cell In[3]` if `file` is the file name of a cell's code, and otherwise None."""
    format_code_name = getattr(getattr(ipython_shell(), "compile", None), "format_code_name", None)
    return " ".join(name_parts) if format_code_name and (name_parts := format_code_name(file)) else None


def is_interactive_source(file: str) -> bool:
    """Say whether code was typed in a cell or at a prompt, where a second definition is an edit, not a mistake."""
    return cell_name(file) is not None or not Path(file).is_file()


def source_name(file: str) -> str:
    """Return the name to show for a code object's file: the cell's name, or the file's base name."""
    return cell_name(file) or Path(file).name
