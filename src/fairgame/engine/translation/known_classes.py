"""Decides which classes machine code can stand in for, and which operations on their instances it gets right.

Machine code holds an enum member as a number and a record as a tuple, and never calls a special method. So a class is
taken at face value only if all that it adds to its library bases is data, ordinary methods and `INERT_MEMBERS`.
"""

import collections
import dataclasses
import enum
from collections.abc import Iterator
from typing import Any

import numpy as np

# Members that can make no difference to an instance that exists already, in code that makes no text.
INERT_MEMBERS = frozenset(
    {
        *("__new__", "__new_member__", "__init__", "__post_init__", "__init_subclass__", "__class_getitem__"),
        *("__repr__", "__str__", "__format__", "__dir__", "__annotate__", "__annotate_func__"),
        *("__copy__", "__deepcopy__", "__replace__", "__reduce__", "__reduce_ex__"),
        *("__getnewargs__", "__getstate__", "__setstate__", "_missing_", "_generate_next_value_"),
    }
)
ENUM_BOOKKEEPING = ("_member_type_", "_new_member_", "_value_repr_")
LIBRARY_MODULES = ("builtins", "enum", "collections", "typing", "abc", "dataclasses", "numpy")
CONTAINERS = (tuple, list, set, frozenset, dict)
# What may be done with a record, apart from reading its fields.
EQUALITY, ORDER, ITEMS = "equality", "order", "items"
ALL_ABILITIES = frozenset({EQUALITY, ORDER, ITEMS})


def own_behaviour(cls: type) -> str | None:
    """Return the name of a member by which a class departs from its library bases, or None if it has none."""
    bases = [base for base in cls.__mro__ if base.__module__ in LIBRARY_MODULES]
    for owner in cls.__mro__:
        for name, member in vars(owner).items():
            is_code = callable(member) or isinstance(member, property | classmethod)
            is_inert = name in INERT_MEMBERS or name in ENUM_BOOKKEEPING
            if owner in bases or not is_code or is_inert or _is_generated(member, name, bases):
                continue
            if name.startswith("__") or any(name in vars(base) for base in bases if base is not tuple):
                return f"{owner.__name__}.{name}"
    return own_behaviour(type(cls)) if type(cls).__module__ not in LIBRARY_MODULES else None


def _is_generated(member: Any, name: str, bases: list[type]) -> bool:
    """Return whether `dataclasses` wrote a method, or `enum` copied it from a base."""
    written_as = getattr(getattr(member, "__code__", None), "co_qualname", "")
    return written_as.startswith("__create_fn__.") or any(vars(base).get(name) is member for base in bases)


def abilities(cls: Any) -> frozenset[str]:
    """Return the operations that mean the same for an instance of a record class as for the tuple of its fields."""
    if hasattr(cls, "_held_abilities"):
        return cls._held_abilities
    if own_behaviour(cls):
        return frozenset()
    if issubclass(cls, tuple):
        return ALL_ABILITIES
    if issubclass(cls, dict):
        return frozenset() if issubclass(cls, collections.OrderedDict) else frozenset({EQUALITY})
    if not all(field.compare and field.name[0] != "_" for field in dataclasses.fields(cls)):
        return frozenset()
    options = cls.__dataclass_params__
    return frozenset(ability for ability, given in ((EQUALITY, options.eq), (ORDER, options.order)) if given)


def class_obstacle(cls: type) -> str | None:
    """Return why instances of a class cannot be held as the numbers, texts or containers that they extend, or None."""
    if issubclass(cls, np.ndarray) and cls is not np.ndarray:
        return f"machine code has only plain arrays, not {cls.__name__}; use np.array"
    if hasattr(cls, "_fields") or not issubclass(cls, (enum.Enum, int, float, str, *CONTAINERS)):
        return None
    if member := own_behaviour(cls):
        return f"machine code would not call {member}; make that a function with a name of its own"
    if issubclass(cls, enum.Enum) and issubclass(cls, int) and any(member.value != int(member) for member in cls):
        return f"the members of {cls.__name__} have values that are not their numbers; use another attribute"
    return None


def classes_in(value: Any, seen: dict[int, Any]) -> Iterator[type]:
    """Yield the classes of a value and of all that it holds, but for what is in `seen`, which is added to."""
    pending = [value]
    while pending:
        value = pending.pop()
        if type(value) in (int, float, bool, str) or id(value) in seen:
            continue
        seen[id(value)] = value
        yield value if isinstance(value, enum.EnumType) else type(value)
        if isinstance(value, CONTAINERS) and not own_behaviour(type(value)):
            pending += [*value, *value.values()] if isinstance(value, dict) else value
        elif isinstance(value, tuple):
            pending += tuple.__iter__(value)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            pending += [getattr(value, field.name, None) for field in dataclasses.fields(value)]
