"""Gives each of a list of labels the key that metrics and options know it by, and finds a label that was typed."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

# Any other sign goes by its Unicode name.
SIGN_WORDS = {
    "+": "plus",
    "-": "minus",
    "#": "number",
    "%": "percent",
    "$": "dollar",
    "*": "star",
    "/": "slash",
    ".": "dot",
    "&": "and",
    "@": "at",
    "!": "exclamation",
    "?": "question",
    "=": "equals",
    "<": "less",
    ">": "greater",
}
# For `str.translate`: other ways to type one sign, and the selectors that only say how a symbol is drawn.
_SAME_SIGNS = str.maketrans("\u2019\u2010\u2011\u2013\u2212_", "'---- ", "\ufe0e\ufe0f")


class _Spelling(NamedTuple):
    """What tells a label from others: its plain key, and its words and signs in order, without case or spacing."""

    plain_key: str
    tokens: tuple[str, ...]


def snake_case(text: str) -> str:
    """Return a name in the form that metric keys use: `Fire Drake` is `fire_drake`."""
    text = unicodedata.normalize("NFC", text)
    words = re.findall(r"[^\W_]+", re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]", "", text).lower())
    if not words:  # a name made only of symbols goes by their Unicode names
        words = " ".join(unicodedata.name(symbol, "") for symbol in text.strip()).lower().split()
    return "_".join(words)


def label_keys(labels: Iterable[str]) -> tuple[str, ...]:
    """Return a key for each label. Two labels share one only if they differ in nothing but case and spacing.

    A key is the label's `snake_case`, unless another label has the same. Then the signs that tell them apart are spelt
    out: `Imp` and `Imp+` are `imp` and `imp_plus`. The order of the labels has no effect.
    """
    labels = tuple(labels)
    plain_keys = tuple(map(snake_case, labels))
    if len(set(plain_keys)) == len(plain_keys):
        return plain_keys
    spellings = [_spelling(label) for label in labels]
    groups: dict[str, list[_Spelling]] = defaultdict(list)
    for spelling in sorted(set(spellings)):
        groups[spelling.plain_key].append(spelling)
    keys = {group[0]: key for key, group in groups.items() if len(group) == 1}
    wanted = {one: key for group in groups.values() if len(group) > 1 for one, key in _spell_apart(group).items()}
    taken = set(keys.values())
    # A key that is spelt out gives way to a label that is written so: `Imp+` to `Imp Plus`.
    for spelling in sorted(wanted, key=lambda one: (wanted[one] != one.plain_key, one)):
        numbered = (f"{wanted[spelling]}_{number}" for number in itertools.count(2))
        keys[spelling] = next(key for key in itertools.chain([wanted[spelling]], numbered) if key not in taken)
        taken.add(keys[spelling])
    return tuple(keys[spelling] for spelling in spellings)


class LabelIndex:
    """The keys of some labels, and the way back from what a user typed."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.keys = label_keys(labels)
        spellings = [_spelling(label) for label in labels]
        self._by_key = {key: index for index, key in enumerate(self.keys)}
        self._by_spelling = {spelling: index for index, spelling in enumerate(spellings)}
        self._sharing = Counter(spelling.plain_key for spelling in self._by_spelling)

    def find(self, typed: str) -> int | None:
        """Return the index of the label that a text names or is the key of, or None.

        Signs count only among labels that nothing else tells apart: beside `Imp` and `Imp+`, `Imp++` is neither.
        """
        spelling = _spelling(typed)
        if spelling in self._by_spelling:
            return self._by_spelling[spelling]
        if not any(map(_is_sign, spelling.tokens)) and (key := "_".join(spelling.tokens)) in self._by_key:
            return self._by_key[key]
        return None if self._sharing[spelling.plain_key] > 1 else self._by_key.get(spelling.plain_key)

    def key_of(self, typed: str) -> str:
        """Return the key of the label that a text names. If it names none, the result is not among `keys`."""
        if (index := self.find(typed)) is not None:
            return self.keys[index]
        return typed.strip() if snake_case(typed) in self._by_key else snake_case(typed)


def _spelling(label: str) -> _Spelling:
    text = unicodedata.normalize("NFC", label).lower().translate(_SAME_SIGNS)
    tokens: list[str] = []
    for is_word, run in itertools.groupby(text, _is_in_word):
        characters = "".join(run)
        tokens += [characters] if is_word else [sign for sign in characters if not sign.isspace()]
    return _Spelling(snake_case(label), tuple(tokens))


def _is_in_word(character: str) -> bool:
    """Say whether a character is a letter, a digit or a mark, such as a vowel sign."""
    return character.isalnum() or unicodedata.category(character).startswith("M")


def _is_sign(token: str) -> bool:
    return not _is_in_word(token[0])


def _spell_apart(group: Sequence[_Spelling]) -> dict[_Spelling, str]:
    """Return keys for labels with one plain key. A sign that all of them have as often is left out, if it can be."""
    counts = [Counter(filter(_is_sign, spelling.tokens)) for spelling in group]
    signs = {sign for count in counts for sign in count}
    telling = {sign for sign in signs if len({count[sign] for count in counts}) > 1}
    keys = {spelling: _spell(spelling, telling) for spelling in group}
    return keys if len(set(keys.values())) == len(group) else {spelling: _spell(spelling, signs) for spelling in group}


def _spell(spelling: _Spelling, signs: Collection[str]) -> str:
    """Return a key with a word for each of `signs`, and without any other sign."""
    text = ""
    for before, token in itertools.pairwise(("", *spelling.tokens)):
        if token in signs:
            text += "_" + (SIGN_WORDS.get(token) or snake_case(unicodedata.name(token, f"u{ord(token):04x}")))
        elif not _is_sign(token):
            ends_a_word = before == "'" and before not in signs  # as in `kings`
            text += token if ends_a_word else f"_{token}"
    return text.removeprefix("_") or spelling.plain_key
