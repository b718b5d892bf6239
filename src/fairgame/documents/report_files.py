"""Writes a report's files together, and guards against overwriting files or text that fairgame did not write."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from fairgame.documents.document import Document
from fairgame.documents.renderers import pages
from fairgame.documents.renderers.markdown import markdown
from fairgame.errors import InputError
from fairgame.files.atomic import write_together
from fairgame.files.staging import recover
from fairgame.files.text import UTF_8, decode

BEGIN = "<!-- fairgame summary, format 1: everything down to the end mark is written anew by each report -->"
END = "<!-- end of the fairgame summary: what you write below is kept -->"
GENERATED = re.compile(r"<!-- fairgame summary, format 1.*?<!-- end of the fairgame summary.*?-->", re.DOTALL)
CHART_MARK = "<!-- fairgame chart"
REPORT_KEYS = (("findings", "simulated"), ("metrics", "set_aside"))  # identify a game's report, and a log's


def prepare_folder(root: Path, paths: list[Path]) -> None:
    """Put right what a killed run left in a report's folder, and check that these paths may be written."""
    recover(root)
    _check_overwritable(paths)


def write_report_files(root: Path, texts: Mapping[Path, str]) -> None:
    """Write all of a report's files or none. They are checked again, since the report may have taken minutes."""
    _check_overwritable(list(texts))
    write_together(root, texts)


def _check_overwritable(paths: list[Path]) -> None:
    """Raise `InputError` if writing any of these paths would replace something that fairgame did not write."""
    for path in paths:
        blocker = next((folder for folder in path.parents if folder.exists() and not folder.is_dir()), None)
        if blocker:
            raise InputError(
                f'Cannot write a report in "{blocker}": it is a file, and not a folder. Give --out another folder.'
            )
        if path.is_dir() or (path.exists() and not _is_generated(path.suffix, _read_text(path))):
            raise InputError(f'"{path}" exists, and fairgame did not write it. Choose another --out, or move it.')


def summary_texts(path: Path, picture: Path, document: Document) -> dict[Path, str]:
    """Return the texts of a Markdown summary and its chart, where they change. Text outside the marks is kept."""
    from fairgame.documents.renderers import svg

    texts = {}
    charts = document.charts
    if charts and not _read_text(picture).startswith(svg.stamp(charts[0])):
        texts[picture] = svg.standalone(charts[0])
    old = _read_text(path)
    part = f"{BEGIN}\n\n{markdown(document, picture.name)}\n{END}"
    new = GENERATED.sub(lambda _: part, old, count=1) if old.strip() else part + "\n"
    if new != old:
        texts[path] = new
    return texts


def _is_generated(suffix: str, text: str) -> bool:
    """Return whether a file's text is blank or was written by fairgame."""
    if not text.strip():
        return True
    if suffix == ".json":
        try:
            return any({"format", *keys} <= set(json.loads(text)) for keys in REPORT_KEYS)
        except (ValueError, TypeError, RecursionError):
            return False
    if suffix == ".md":
        return bool(GENERATED.search(text))
    return (pages.MARK if suffix == ".html" else CHART_MARK) in text[:500]


def _read_text(path: Path) -> str:
    """Return a UTF-8 file's text with newlines normalised, or an empty string if there is no such file."""
    try:
        decoded = decode(path.read_bytes(), UTF_8)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    if decoded is None:
        raise InputError(f'"{path}" is in the way, and is not in UTF-8. Save it as UTF-8, or choose another --out.')
    return decoded.text.replace("\r\n", "\n").replace("\r", "\n")
