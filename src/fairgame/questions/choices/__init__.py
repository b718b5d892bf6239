"""`choices`: the best choice in the most common situations."""

from fairgame.questions.options import EFFORT, GAME, PLAY, RULES, Command, Option

COMMAND = Command(
    answers="What is the best choice in the most common situations? What do the others cost?",
    operand=GAME,
    options=(*RULES, PLAY, Option("--top", "N", "how many situations to show (default: 12)"), EFFORT),
    examples=("choices my_game.py", "choices my_game.py --play best --play random --top 30"),
)
