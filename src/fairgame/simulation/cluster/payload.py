"""A match with the files that it needs, to be played on a machine that has none of them."""

import atexit
import contextlib
import functools
import hashlib
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from fairgame.authoring.blame import PACKAGE, is_designers
from fairgame.authoring.loading import load
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, detached
from fairgame.engine.engine import Program
from fairgame.errors import InputError
from fairgame.players.match import Match
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import retrying

MOST_BYTES = 200_000_000
_read: ContextVar[set[Path] | None] = ContextVar("read", default=None)


@dataclass(frozen=True)
class Parcel:
    """`files`, `game` and `folder` are paths from one root. `proof` is what the first games came to at home."""

    files: tuple[tuple[str, bytes], ...]
    game: str
    folder: str  # the working one
    typed_as: str
    settings: tuple[Any, ...]  # the other arguments of `Match`
    interpret: bool
    proof: bytes


def packed(match: Match) -> Parcel:
    """Return a match with its modules as they were loaded, and the files that loading it reads."""
    game = match.game
    if game.path is None:
        raise InputError(f"A cluster needs {game.name} as a rule file. Save it as one, and give its path.")
    settings = match.variants, _changes(match), match.play, match.rotate, match.planner
    with _noting_reads() as read, contextlib.redirect_stdout(io.StringIO()):
        Match(Program(load(game.path)), *settings)
    if sum(path.stat().st_size for path in read) > MOST_BYTES:
        raise InputError(
            f"{game.path.name} reads over {MOST_BYTES // 10**6} MB of files, which is too much to send."
            " Leave out --cluster."
        )
    files = {path: path.read_bytes() for path in read} | game.sources
    listed = tuple(sorted((_portable(path), data) for path, data in files.items()))
    places = _portable(game.path), _portable(Path.cwd())
    return Parcel(listed, *places, game.typed_as, settings, match.engine.build is None, _proof(match))


def opened(parcel: Parcel) -> Match:
    """Return the match of a parcel. Only one thread may do this at a time, since it changes the working folder."""
    root, program = _program(parcel.files, parcel.game, parcel.folder, parcel.interpret)
    program.game.typed_as = parcel.typed_as
    with contextlib.chdir(root / parcel.folder):
        match = Match(program, *parcel.settings)
    if _proof(match) != parcel.proof:
        raise InputError(
            f"A worker plays {match.game.name} differently from this machine. Does the rule file depend on the time,"
            " the environment, or a file that it names by an absolute path?"
        )
    return match


@functools.cache
def engine_version() -> str:
    """Return a hash of the code that decides how games are played and counted."""
    layers = ("files", "authoring", "engine", "players", "simulation", "exact")
    sources = [source for layer in layers for source in sorted((PACKAGE / layer).rglob("*.py"))]
    return hashlib.sha256("".join(source.read_text("utf-8") for source in sources).encode()).hexdigest()


@functools.lru_cache(maxsize=8)
def _program(files: tuple[tuple[str, bytes], ...], game: str, folder: str, interpret: bool) -> tuple[Path, Program]:
    root = Path(tempfile.mkdtemp(prefix="fairgame-parcel-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    (root / folder).mkdir(parents=True, exist_ok=True)
    for name, data in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    with contextlib.chdir(root / folder):
        return root, Program(load(root / game), interpret)


def _changes(match: Match) -> tuple[tuple[str, object], ...]:
    """Return a match's changes with each sheet as its cells, since its file may be anywhere or edited by now."""
    sheets = {name: detached(one) for name, one in rule_values(match.rules).items() if isinstance(one, Sheet)}
    others = [(key, value) for key, value in match.changes if str(key).partition("[")[0].strip() not in sheets]
    return (*others, *sheets.items())


def _proof(match: Match) -> bytes:
    with contextlib.redirect_stdout(io.StringIO()):
        return retrying(
            lambda: Runner(match.with_random_players, 0, max_turns=min(match.game.max_turns, 100)).rows(0, 4)
        ).tobytes()


def _portable(path: Path) -> str:
    return str(PurePosixPath("root", *Path(os.path.normpath(path.absolute())).parts[1:]))


@contextlib.contextmanager
def _noting_reads() -> Iterator[set[Path]]:
    _listen()
    token = _read.set(read := set[Path]())
    try:
        yield read
    finally:
        _read.reset(token)
    read -= {path for path in read if not path.is_file() or not _travels(path)}


def _travels(path: Path) -> bool:
    """A bundled game's files do, but not the libraries' own, nor the system's."""
    return path.is_relative_to(PACKAGE / "games") or (
        is_designers(str(path)) and path.parts[1] not in ("proc", "sys", "etc")
    )


@functools.cache
def _listen() -> None:
    """An audit hook cannot be removed, so it is added only once a cluster is used."""

    def hear(event: str, given: tuple[Any, ...]) -> None:
        if event == "open" and (read := _read.get()) is not None and isinstance(given[0], str | os.PathLike):
            read.add(Path(given[0]).absolute())

    sys.addaudithook(hear)
