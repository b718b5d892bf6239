"""A lowered function as LLVM assembly that holds wherever the function stands in its file, and in any process.

After an edit, Numba thus compiles only the functions that changed, and those that call them.
"""

import hashlib
import json
import re
import secrets
import weakref
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types

from fairgame.engine.compiler.row_vectors import ROW
from fairgame.engine.translation.unit import stable_repr

BLANK = "\x01"  # on both sides of a number that is filled in at linking. llvmlite escapes it in any text of the user's
PLAIN_TYPES = {str(ty): ty for ty in (types.none, types.boolean, types.int32, types.int64, types.float64, ROW)}
# Numba numbers these symbols in the order in which one process makes them.
NUMBERED_SYMBOL = re.compile(r'@"?((?:_ZN|\.const\.pickle)[\w.$]+)"?')
DEFINITION = re.compile(r'^define [^@]*@"?([\w.$]+)', re.MULTILINE)
DECLARATION = re.compile(r"^declare [^@]*@(library[\w.]+).*", re.MULTILINE)


class Assembly(NamedTuple):
    """The text of a function's LLVM modules, or of one of Numba's libraries if there is no `function` name."""

    texts: list[str]
    function: str = ""
    needs: tuple[str, ...] = ()  # the symbols of the other assemblies that it calls
    marks: int = 0  # the branch marks that it sets
    result: str | list[str] | None = None  # its type, if that is plain or a tuple of plain types

    @property
    def result_type(self) -> Any:
        if isinstance(self.result, list):
            return types.BaseTuple.from_types([PLAIN_TYPES[name] for name in self.result])
        return PLAIN_TYPES.get(self.result or "")


def blank(bits: int, *words: object) -> Any:
    """Return an LLVM integer whose value `filled_in` will work out from these words."""
    return ir.FormattedConstant(ir.IntType(bits), BLANK + " ".join(map(str, words)) + BLANK)


def filled_in(text: str, value_of: Callable[..., int]) -> str:
    parts = text.split(BLANK)
    parts[1::2] = [str(value_of(*words.split())) for words in parts[1::2]]
    return "".join(parts)


def assemblies_of(lowered: Any) -> dict[str, Assembly]:
    """Return, by symbol, the assembly of a `LoweredFunction` and those of the libraries that it calls."""
    found, renamed = dict[str, Assembly](), dict[str, str]()
    for library in lowered.libraries:
        symbol, found[symbol], defined = _library(library)
        renamed |= defined
    texts = [_declaring_once(_renamed(str(module), renamed)) for module in lowered.modules]
    needs = (*lowered.callees, *found)
    function = lowered.unit_function.source.tree.name
    return found | {lowered.symbol: Assembly(texts, function, needs, lowered.marks, _plain_name(lowered.result))}


def closure(symbols: Iterable[str], assemblies: Mapping[str, Assembly]) -> dict[str, Assembly]:
    """Return the assemblies of some symbols, and all that they need."""
    found: dict[str, Assembly] = {}
    waiting = list(symbols)
    for symbol in waiting:
        if symbol not in found:
            found[symbol] = assemblies[symbol]
            waiting += found[symbol].needs
    return found


def packed(assemblies: Mapping[str, Assembly]) -> bytes:
    return zlib.compress(json.dumps(assemblies).encode(), 1)


def unpacked(stored: bytes) -> dict[str, Assembly]:
    return {symbol: Assembly(*fields) for symbol, fields in json.loads(zlib.decompress(stored)).items()}


def describe(value: Any) -> str:
    """Return a text that identifies Numba types in any process. A type that cannot be described matches no other."""
    if isinstance(value, types.Type):
        return f"{type(value).__name__}<{describe(value.key)}>"
    if isinstance(value, tuple):
        return f"({', '.join(map(describe, value))})"
    if value is None or isinstance(value, str | int | float) or callable(value) or is_dataclass(value):
        return stable_repr(value)
    return getattr(value, "fingerprint", None) or secrets.token_hex()


def _plain_name(ty: Any) -> str | list[str] | None:
    is_tuple = type(ty) in (types.Tuple, types.UniTuple)
    items = list(ty) if is_tuple else [ty]
    if not all(PLAIN_TYPES.get(str(item)) == item for item in items):
        return None
    return list(map(str, items)) if is_tuple else str(ty)


_libraries: "weakref.WeakKeyDictionary[Any, tuple[str, Assembly, dict[str, str]]]" = weakref.WeakKeyDictionary()


def _library(library: Any) -> tuple[str, Assembly, dict[str, str]]:
    """Return a library's symbol and assembly, and the new names of its functions. All are named by its content."""
    if library not in _libraries:
        text = str(library._get_module_for_linking())
        text = text[text.index("\ntarget ") :]
        numbers = {name: str(number) for number, name in enumerate(dict.fromkeys(NUMBERED_SYMBOL.findall(text)))}
        symbol = f"library.{hashlib.sha256(_renamed(text, numbers).encode()).hexdigest()[:24]}"
        names = {name: f"{symbol}.{number}" for name, number in numbers.items()}
        defined = {name: names[name] for name in DEFINITION.findall(text) if name in names}
        _libraries[library] = symbol, Assembly([_renamed(text, names)]), defined
    return _libraries[library]


def _renamed(text: str, names: Mapping[str, str]) -> str:
    return NUMBERED_SYMBOL.sub(lambda found: f"@{names[found[1]]}" if found[1] in names else found[0], text)


def _declaring_once(text: str) -> str:
    """Drop repeated declarations. Two of Numba's libraries can have the same code, and so get the same name."""
    first = {found[1]: found.start() for found in reversed(list(DECLARATION.finditer(text)))}
    return DECLARATION.sub(lambda found: found[0] if first[found[1]] == found.start() else "", text)
