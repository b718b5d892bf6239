"""Master Chef's sheet of dishes: the names that its cells may hold, and the checks on each row."""

from enum import IntEnum

import fairgame as fg


class Culture(IntEnum):
    NORTH_AMERICAN = 0
    JAPANESE = 1
    ITALIAN = 2
    CHINESE = 3
    INDIAN = 4
    WEST_EUROPEAN = 5


class Ingredient(IntEnum):
    LETTUCE = 0
    CHEESE = 1
    TOMATO = 2
    OIL = 3
    SALT = 4
    WATER = 5
    FLOUR = 6
    POTATO = 7
    MILK = 8
    CORN = 9
    RICE = 10
    SEAWEED = 11
    FISH = 12
    CUCUMBER = 13
    SHRIMP = 14
    EGG = 15
    SUGAR = 16
    ONION = 17
    MISO = 18
    BLACK_PEPPER = 19
    PEPPERONI = 20
    SALAD_DRESSING = 21
    RED_BEANS = 22
    BAMBOO_LEAVES = 23
    BOK_CHOY = 24
    PEAS = 25
    BUTTER = 26
    INDIAN_SEASONING = 27
    BAKING_POWDER = 28
    RUM = 29
    CHERRY = 30
    WHIPPED_CREAM = 31
    NONE = 32


class Secondary(IntEnum):
    COOKED_MEAT = 0
    BUN = 1
    FRIES = 2
    GRAVY = 3
    TACO_SHELL = 4
    TEMPURA = 5
    MISO_SOUP = 6
    COOKED_NOODLES = 7
    PASTA_SAUCE = 8
    PIZZA_SAUCE = 9
    CRUST = 10
    MOON_CAKE_DOUGH = 11
    MOON_CAKE_FILLING = 12
    COOKED_RICE = 13
    PASTRY = 14
    FILLING = 15
    ROTI = 16
    SEASONED_CURRY_CHICKEN = 17
    SEASONED_BUTTER_CHICKEN = 18
    FRIED_FISH = 19
    CHIPS = 20
    CAKE_BASE = 21
    RUM_SAUCE = 22
    FROSTING = 23
    NONE = 24


COLUMNS = {
    "culture": Culture,
    "primary": bool,
    "ingredient_1": Ingredient,
    "ingredient_2": Ingredient,
    "part_1": Secondary,
    "part_2": Secondary,
}


def spoken(member: IntEnum) -> str:
    return member.name.lower().replace("_", " ")


def secondary_rows(dishes: fg.Sheet) -> list[int]:
    """Return the row of each secondary dish, or -1, so that the sheet may be in any order."""
    rows = {name.lower(): row for row, name in enumerate(dishes.names) if not dishes.primary[row]}
    return [rows.get(spoken(part), -1) for part in Secondary]


def check_dishes(dishes: fg.Sheet) -> None:
    names = secondary_rows(dishes)
    for row, name in enumerate(dishes.names):
        if dishes.ingredient_1[row] == dishes.ingredient_2[row] == Ingredient.NONE:
            raise fg.RuleError(f"{name} needs at least one ingredient.")
        for part in {dishes.part_1[row], dishes.part_2[row]} - {Secondary.NONE}:
            if not dishes.primary[row]:
                raise fg.RuleError(f"{name} is a secondary dish, so both its parts must be none.")
            if names[part] < 0:
                raise fg.RuleError(f"{name} needs {spoken(Secondary(part))}, which has no row as a secondary dish.")
