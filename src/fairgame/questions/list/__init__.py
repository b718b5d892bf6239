"""`list`: the bundled games, and the parts of one game."""

from fairgame.questions.options import PLAY, RULES, Command, Operand

COMMAND = Command(
    answers="Which games are there? Which rules, variants, strategies and events does one have?",
    operand=Operand("GAME", "a bundled name, a rule file or a study; leave it out to list the games", "?"),
    options=(*RULES, PLAY),
    examples=("list", "list my_game.py"),
)
