"""Decodes the bytes of a user's file as text, with chardet finding the encoding."""

import importlib.util
from collections.abc import Sequence
from typing import NamedTuple

import chardet

UTF_8 = ("ascii", "utf-8", "utf-8-sig")
UNICODE = (*UTF_8, "utf-16", "utf-32")  # the last two only with a byte order mark
ANY_ENCODING = (*UNICODE, "utf-16-le", "utf-16-be", "cp1252")
MIN_BYTES = 10  # in which the library can see UTF-16
END_OF_FILE = b"\x1a"  # the mark of DOS, for which the library takes a short file to be binary


class DecodedText(NamedTuple):
    """Text without its byte order mark, and Python's name for the encoding that it was in."""

    text: str
    encoding: str


def decode(data: bytes, encodings: Sequence[str] = ANY_ENCODING) -> DecodedText | None:
    """Return the text of a file, or None if it is text in none of `encodings`. Line endings are left as they are."""
    sample = data * MIN_BYTES if len(data) < MIN_BYTES else data.removesuffix(END_OF_FILE)
    found = chardet.detect(sample, max_bytes=len(sample) + 1, compat_names=False, include_encodings=ANY_ENCODING)
    encoding = found["encoding"] or ""
    return DecodedText(data.decode(encoding, "replace"), encoding) if encoding in encodings else None


def decode_python(data: bytes) -> str:
    """Return Python source by Python's own rule (PEP 263), or raise SyntaxError or UnicodeDecodeError.

    Python cannot read the UTF-16 that Windows PowerShell writes, so such a file is handed to it as UTF-8.
    """
    utf_16 = decode(data, ["utf-16"])
    return importlib.util.decode_source(data if utf_16 is None else utf_16.text.encode())
