"""`compare`: what a change of rules does to each metric."""

from fairgame.questions.options import (
    CLUSTER,
    EFFORT,
    GAMES,
    MATCH,
    METRIC,
    SEED,
    THREADS,
    TOLERANCE,
    Command,
    Operand,
    repeated,
)

COMMAND = Command(
    answers="What does a change do? Compares two sets of rules, or two versions of a rule file.",
    operand=Operand("GAME", "a bundled name, a rule file or a study; a second one is the game after the change", "+"),
    options=(
        repeated("--to", "CHANGE", "RULE=VALUE or a variant; all form one change"),
        *MATCH,
        GAMES.meaning("games a side, if they cannot be solved (default: doubled until decided)"),
        SEED,
        THREADS,
        CLUSTER,
        METRIC,
        TOLERANCE,
        EFFORT,
    ),
    examples=("compare my_game.py --to players=3", "compare old/my_game.py my_game.py"),
)
