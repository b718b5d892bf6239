"""Packs a match with the files that it needs, and unpacks it on a worker that has none of them."""

import atexit
import contextlib
import functools
import hashlib
import io
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from fairgame.authoring.error_locations import PACKAGE_FOLDER
from fairgame.authoring.loading import load
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, portable_sheet
from fairgame.engine.engine import Program
from fairgame.engine.runtime.frame import PlayerKind
from fairgame.errors import InputError
from fairgame.players.kinds import LEARNED, RANDOM
from fairgame.players.match import Match, Trainer
from fairgame.players.network.policy import Policy
from fairgame.simulation.opened_files import recording_opened_files
from fairgame.simulation.runner import Runner
from fairgame.simulation.runs import with_interpreter_fallback

MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Payload:
    """A match as it is sent to a worker. Paths are relative to a root that stands for the sender's file system."""

    files: tuple[tuple[str, bytes], ...]  # path and content
    game: str  # the path of the rule file
    folder: str  # the working directory
    typed_as: str  # how the user named the game, for the commands in error messages
    settings: tuple[Any, ...]  # the other arguments of `Match`
    interpret: bool
    first_rows: bytes  # a few games as the sender played them, which a worker must reproduce


def pack_match(match: Match) -> Payload:
    """Return the payload of a match: its modules as they were loaded, and the files that loading it reads."""
    game = match.game
    if game.path is None:
        raise InputError(f"A cluster needs {game.name} as a rule file. Save it as one, and give its path.")
    settings = (
        match.variants,
        _portable_changes(match),
        match.play,
        match.rotate,
        match.planner,
        _trained(match),
        None,
        match.layout.by_seat,
    )
    with recording_opened_files() as opened, contextlib.redirect_stdout(io.StringIO()):
        Match(Program(load(game.path)), *settings)  # loaded again, to see which files that opens
    if sum(path.stat().st_size for path in opened) > MAX_BYTES:
        raise InputError(
            f"{game.path.name} reads over {MAX_BYTES // 10**6} MB of files, which is too much to send."
            " Leave out --cluster."
        )
    files = {path: path.read_bytes() for path in opened} | game.sources
    return Payload(
        files=tuple(sorted((_portable_path(path), data) for path, data in files.items())),
        game=_portable_path(game.path),
        folder=_portable_path(Path.cwd()),
        typed_as=game.typed_as,
        settings=settings,
        interpret=match.engine.build is None,
        first_rows=_first_rows(match),
    )


def unpack_match(payload: Payload) -> Match:
    """Return the match in a payload. Only one thread may call this at a time: it changes the working directory."""
    root, program = _load_program(payload.files, payload.game, payload.folder, payload.interpret)
    program.game.typed_as = payload.typed_as
    with contextlib.chdir(root / payload.folder):
        match = Match(program, *payload.settings)
    if _first_rows(match) != payload.first_rows:
        raise InputError(
            f"A worker plays {match.game.name} differently from this machine. Does the rule file depend on the time,"
            " the environment, or a file that it names by an absolute path?"
        )
    return match


@functools.cache
def engine_version() -> str:
    """Return a hash of the code that decides how games are played and counted."""
    layers = ("files", "authoring", "engine", "players", "simulation", "exact")
    sources = [source for layer in layers for source in sorted((PACKAGE_FOLDER / layer).rglob("*.py"))]
    return hashlib.sha256("".join(source.read_text("utf-8") for source in sources).encode()).hexdigest()


@functools.lru_cache(maxsize=8)
def _load_program(
    files: tuple[tuple[str, bytes], ...], game: str, folder: str, interpret: bool
) -> tuple[Path, Program]:
    """Write the files under a temporary root, and load the game from there. Return that root and the program."""
    root = Path(tempfile.mkdtemp(prefix="fairgame-payload-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    (root / folder).mkdir(parents=True, exist_ok=True)
    for name, data in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    with contextlib.chdir(root / folder):
        return root, Program(load(root / game), interpret)


def _trained(match: Match) -> Trainer:
    """Return a trainer that only hands out the match's policies. A worker of another kind would train others."""
    configs = [
        one
        for one in (*match.seat_configs, *match.rollout_configs)
        if one.policy == LEARNED and one.kind == PlayerKind.POLICY
    ]
    return functools.partial(_look_up_policy, {config.arguments: match.policy(config) for config in configs})


def _look_up_policy(policies: dict[tuple[Any, ...], Policy], _match: Match, effort: float, seed: int) -> Policy:
    return policies[effort, seed]


def _portable_changes(match: Match) -> tuple[tuple[str, object], ...]:
    """Return a match's changes with each sheet as its cells, since its file may be anywhere, or edited since."""
    sheets = {name: portable_sheet(one) for name, one in rule_values(match.rules).items() if isinstance(one, Sheet)}
    others = [(key, value) for key, value in match.changes if str(key).partition("[")[0].strip() not in sheets]
    return (*others, *sheets.items())


def _first_rows(match: Match) -> bytes:
    """Return the rows of a few short games, as a fingerprint of how this machine plays the match."""
    max_turns = min(match.game.max_turns, 100)
    if match.needs_training:  # a network's last bits, and so a rare choice, can differ between kinds of processor
        match = match.replace(play=RANDOM)
    with contextlib.redirect_stdout(io.StringIO()):
        return with_interpreter_fallback(
            lambda: Runner(match.with_random_players, 0, max_turns=max_turns).rows(0, 4)
        ).tobytes()


def _portable_path(path: Path) -> str:
    return str(PurePosixPath("root", *Path(os.path.normpath(path.absolute())).parts[1:]))
