"""Writes a copy of a sheet's file with the cells that were set, and all else as it was."""

import os
from pathlib import Path

from fairgame.authoring import values
from fairgame.authoring.label_keys import LabelIndex
from fairgame.authoring.sheets import Sheet, contents_of, edited_cells
from fairgame.errors import InputError
from fairgame.files.atomic import write_new
from fairgame.files.cell_edits import edit_text, edit_xlsx, is_xlsx


def check_copy(sheet: Sheet, path: Path) -> None:
    """Raise `InputError` unless a copy of a sheet can be written to a path."""
    contents = contents_of(sheet)
    if not contents.source or not (contents.source.delimiter or is_xlsx(contents.source.data)):
        raise InputError(f"A copy of {contents.file} cannot be written. Save the sheet as xlsx or CSV, and use that.")
    if path.suffix.lower() != (suffix := Path(contents.file).suffix).lower():
        raise InputError(f'The copy keeps the format of {contents.file}, so its name must end in "{suffix}".')
    if os.path.lexists(path):
        raise InputError(f'"{path}" is already there, and is never overwritten. Choose another name, or move it away.')


def write_copy(sheet: Sheet, path: Path) -> None:
    """Write a sheet to a new file."""
    check_copy(sheet, path)
    contents = contents_of(sheet)
    source, keys = contents.source, LabelIndex(contents.headings).keys
    assert source is not None
    cells = {
        (source.row_numbers[row], keys.index(column)): values.to_text(
            int(value) if isinstance(value, float) and value.is_integer() else value
        )
        for (row, column), value in edited_cells(sheet).items()
    }
    edited = (
        edit_text(source.data, source.delimiter, cells)
        if source.delimiter
        else edit_xlsx(source.data, source.tab, cells)
    )
    write_new({path: edited})
