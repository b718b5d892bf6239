"""Shows a document in a terminal. Rich gets only `Text`, so nothing in it is read as markup."""

import os
import re
from collections.abc import Iterator
from typing import IO

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as Grid
from rich.text import Text

from fairgame.reporting.document import Block, Cell, Command, Document, Heading, Link, Paragraph, Table

STYLES = {"plain": "", "good": "green", "warning": "yellow", "bad": "bold red", "note": "", "quiet": "dim"}
UNWRAPPED = 1000  # columns, where output goes to a file or a pipe
KEY = re.compile(r"\S{0,32}")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(document: Document, file: IO[str] | None = None) -> None:
    """Print a document, without its charts and folded details."""
    console = Console(
        file=file, highlight=False, force_jupyter=False, color_system=None if os.environ.get("NO_COLOR") else "auto"
    )
    if not console.is_terminal:
        console.width = UNWRAPPED
    for part in _parts(document):
        console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))


def _parts(document: Document) -> Iterator[Text | Grid]:
    if document.title:
        yield _text(document.title, "bold")
    if document.subtitle:
        yield _text(document.subtitle, "dim")
    for section in document.filled:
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
        case Table():
            yield from [_text(block.caption, "bold")] if block.caption else ()
            yield _grid(block)


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(table.columns))
    keyed = all(KEY.fullmatch(row[0].text) and not row[0].note for row in table.cells)  # a broken key cannot be pasted
    for place, (column, side) in enumerate(zip(table.columns, table.sides, strict=True)):
        justify: JustifyMethod = "left" if side == "l" else "right"
        grid.add_column(_text(column), justify=justify, overflow="fold", no_wrap=keyed and place == 0)
    for row in table.cells:
        grid.add_row(*map(_cell, row))
    return grid


def _cell(cell: Cell) -> Text:
    return Text.assemble(_text(cell.text, STYLES[cell.tone]), _text(f" ({cell.note})" if cell.note else "", "dim"))


def _text(text: str, style: str = "", whole: bool = False) -> Text:
    return Text(CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text), style, no_wrap=whole or None)
