"""Writes the files of a report. It replaces only what fairgame wrote, and keeps what a person added to a summary."""

import json
import re
from pathlib import Path

from fairgame.documents.document import Document
from fairgame.documents.renderers import pages
from fairgame.documents.renderers.markdown import markdown
from fairgame.errors import InputError
from fairgame.files.atomic import write_text
from fairgame.files.text import UTF_8, decode

BEGIN = "<!-- fairgame summary, format 1: everything down to the end mark is written anew by each report -->"
END = "<!-- end of the fairgame summary: what you write below is kept -->"
GENERATED = re.compile(r"<!-- fairgame summary, format 1.*?<!-- end of the fairgame summary.*?-->", re.DOTALL)
CHART_MARK = "<!-- fairgame chart"
OUR_KEYS = (("findings", "simulated"), ("metrics", "set_aside"))  # of a report on a game, and on a log


def refuse_others(paths: list[Path]) -> None:
    """Raise an error if any of these files is there already, and is not one of ours."""
    for path in paths:
        blocker = next((folder for folder in path.parents if folder.exists() and not folder.is_dir()), None)
        if blocker:
            raise InputError(
                f'Cannot write a report in "{blocker}": it is a file, and not a folder. Give --out another folder.'
            )
        if path.is_dir() or (path.exists() and not _is_ours(path.suffix, _text(path))):
            raise InputError(f'"{path}" exists, and fairgame did not write it. Choose another --out, or move it.')


def write_summary(path: Path, picture: Path, document: Document) -> None:
    """Write a Markdown summary and its headline chart, but leave alone what has not changed."""
    from fairgame.documents.renderers import svg

    charts = document.charts
    if charts and not _text(picture).startswith(svg.stamp(charts[0])):
        write_text(picture, svg.standalone(charts[0]))
    old, part = _text(path), f"{BEGIN}\n\n{markdown(document, picture.name)}\n{END}"
    new = GENERATED.sub(lambda _: part, old, count=1) if old.strip() else part + "\n"
    if new != old:
        write_text(path, new)


def _is_ours(suffix: str, text: str) -> bool:
    if not text.strip():
        return True
    if suffix == ".json":
        try:
            return any({"format", *keys} <= set(json.loads(text)) for keys in OUR_KEYS)
        except (ValueError, TypeError, RecursionError):
            return False
    if suffix == ".md":
        return bool(GENERATED.search(text))
    return (pages.MARK if suffix == ".html" else CHART_MARK) in text[:500]


def _text(path: Path) -> str:
    try:
        decoded = decode(path.read_bytes(), UTF_8)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise InputError(f'Cannot read "{path}": {error.strerror}.') from None
    if decoded is None:
        raise InputError(f'"{path}" is in the way, and is not in UTF-8. Save it as UTF-8, or choose another --out.')
    return decoded.text.replace("\r\n", "\n").replace("\r", "\n")
