"""`price`: what each card is worth to a good player, and what it should cost."""

from fairgame.questions.options import EFFORT, GAME, GAMES, PLAY, RULES, SEED, THREADS, Command, Option, repeated

COMMAND = Command(
    answers="What should each card cost? Finds the cards that are too strong or too weak under good play.",
    operand=GAME,
    options=(
        Option("--out", "FILE", "write a copy of the sheet with the new costs, once they are confirmed together"),
        Option("--sheet", "RULE", "the sheet to price (default: the one whose rows are the options of a decision)"),
        Option("--decision", "NAME", "the decision by which a seat gets a card (default: the one that offers most)"),
        repeated("--cost", "COLUMN", "a column that says what a card costs (default: the sheet's cost=)"),
        Option("--by", "COLUMN", "the column that gives a card's kind (default: one named like kind, type or tier)"),
        repeated("--card", "NAME", "spend the experiments on this card"),
        repeated("--keep", "NAME", "leave this card's cost alone"),
        *RULES,
        PLAY.meaning("price by this play in every seat (default: learned)"),
        GAMES.meaning("the games of the screen, and the most for each experiment (default: as the budget allows)"),
        SEED,
        THREADS,
        EFFORT,
    ),
    examples=("price my_game.py", "price my_game.py --by tier --keep copper --out new_cards.csv"),
)
