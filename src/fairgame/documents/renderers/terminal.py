"""Shows a document in a terminal. Rich gets only `Text`, so nothing in it is read as markup."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as Grid
from rich.text import Text

from fairgame.documents.document import Block, Cell, Command, Document, Heading, Link, Paragraph, Scorecard, Table

STYLES = {"plain": "", "good": "green", "warning": "yellow", "bad": "bold red", "note": "", "quiet": "dim"}
UNWRAPPED, WRAPPED = 1000, 120  # columns, where output goes to a file or a pipe
KEY = re.compile(r"\S{0,32}")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def laid_out(document: Document, stream: IO[str] | None = None) -> str:
    """Return a document's text, without its charts and folded details. It has colours only for a terminal's stream."""
    text, colours = _Like(stream), "auto" if stream and _takes_colour(stream) else None
    console = Console(file=text, highlight=False, force_jupyter=False, color_system=colours)  # type: ignore[arg-type]
    if not console.is_terminal:
        console.width = UNWRAPPED
    for part in _parts(document):
        narrow = isinstance(part, _WrappingGrid) and not console.is_terminal
        console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap), width=WRAPPED if narrow else None)
    return re.sub(r"(?m) +$", "", text.getvalue())


def harmless(text: str) -> str:
    """Return a text without the characters that would steer a terminal."""
    return CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def _takes_colour(stream: IO[str]) -> bool:
    """Say whether Rich may write ANSI codes. A Windows console that has them off would show them as text."""
    return not os.environ.get("NO_COLOR") and not (stream.isatty() and Console(force_jupyter=False).legacy_windows)


class _Like(io.StringIO):
    """Collects text that is laid out for a stream, since Rich would exit with status 1 at a broken pipe."""

    def __init__(self, stream: IO[str] | None) -> None:
        super().__init__()
        self._stream = stream

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return getattr(self._stream, "encoding", None) or "utf-8"

    def isatty(self) -> bool:
        return bool(self._stream and self._stream.isatty())


class _WrappingGrid(Grid):
    """A table of long texts."""


def _parts(document: Document) -> Iterator[Text | Grid]:
    if document.title:
        yield _text(document.title, "bold")
    if document.subtitle:
        yield _text(document.subtitle, "dim")
    for section in document.nonempty_sections:
        yield Text()
        if section.title:
            yield _text(section.title, "bold underline")
        for block in section.blocks:
            yield from _block(block)


def _block(block: Block) -> Iterator[Text | Grid]:
    match block:
        case Paragraph():
            yield _text(block.text, STYLES[block.tone])
            yield from _block(Command(block.command)) if block.command else ()
        case Command():  # a line that is broken cannot be pasted
            yield _text(f"  {block.text}", "cyan", whole=True)
        case Heading():
            yield _text(f"\n{block.text}", "bold")
        case Link():
            yield _text(f"{block.text}: {block.path}", whole=True)
        case Scorecard():
            yield _grid(replace(block.table, wraps=False))
        case Table():
            yield from [_text(block.caption, "bold")] if block.caption else ()
            yield _grid(block)


def _grid(table: Table) -> Grid:
    kind = _WrappingGrid if table.wraps else Grid
    grid = kind(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(table.columns))
    keyed = all(KEY.fullmatch(row[0].text) and not row[0].note for row in table.cells)  # a broken key cannot be pasted
    for place, (column, side) in enumerate(zip(table.columns, table.alignments, strict=True)):
        justify: JustifyMethod = "left" if side == "l" else "right"
        grid.add_column(_text(column), justify=justify, overflow="fold", no_wrap=keyed and place == 0)
    for row in table.cells:
        grid.add_row(*map(_cell, row))
    return grid


def _cell(cell: Cell) -> Text:
    return Text.assemble(_text(cell.text, STYLES[cell.tone]), _text(f" ({cell.note})" if cell.note else "", "dim"))


def _text(text: str, style: str = "", whole: bool = False) -> Text:
    return Text(harmless(text), style, no_wrap=whole or None)
