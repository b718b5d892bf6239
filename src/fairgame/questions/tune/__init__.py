"""`tune`: a search for rule values that meet a study's targets."""

from fairgame.questions.options import Command, Operand
from fairgame.questions.sweep import SEARCH_OPTIONS

COMMAND = Command(
    answers="Which rule values meet a study's targets, with the smallest change?",
    operand=Operand("STUDY", "a study with targets"),
    options=SEARCH_OPTIONS,
    examples=("tune my_game.toml --over goal=50..150", 'tune my_game.toml --over finish --over "faces[*]=1..4"'),
)
