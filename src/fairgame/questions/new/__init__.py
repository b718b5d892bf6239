"""`new`: writes a rule file, a study and tests to start from."""

from fairgame.questions.options import Command, Operand, Option

COMMAND = Command(
    answers="How do I start? Writes a working rule file, a study and tests, to edit into your game.",
    operand=Operand("FILE", "the rule file to write, like my_game.py; nothing is ever overwritten"),
    options=(
        Option(
            "--template",
            "NAME",
            "race (the default), deck (secret hands), push (push your luck), factions or market (a sheet)",
        ),
    ),
    examples=("new my_game.py", "new card_duel.py --template deck"),
)
