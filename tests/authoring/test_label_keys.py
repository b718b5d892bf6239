"""Labels that differ in any sign get keys that differ, and any other label keeps its plain key."""

import itertools

import pytest

from fairgame.authoring.label_keys import LabelIndex, label_keys

KEYS = [
    {"Imp": "imp", "Imp+": "imp_plus", "Imp++": "imp_plus_plus", "Ogre+": "ogre"},
    {"# Wins": "number_wins", "% Wins": "percent_wins"},
    {"+1": "plus_1", "-1": "minus_1", "1": "1"},
    {"King's Guard": "kings_guard", "King's Guard+": "kings_guard_plus"},
    {"Hi-Lo": "hi_lo", "Hi-Lo*": "hi_lo_star"},
    {"+Imp": "plus_imp", "Imp+": "imp_plus"},
    {"A♠": "a_black_spade_suit", "A♥": "a_black_heart_suit"},
    {"Imp": "imp", "Imp+": "imp_plus_2", "Imp Plus": "imp_plus"},
    {"राजा": "राजा", "राज": "राज", "मंत्री": "म_त_र"},
    {"ปู": "ปู", "ปี": "ปี"},
]


@pytest.mark.parametrize("expected", KEYS)
def test_keys_differ_in_any_order_and_lead_back(expected):
    for labels in itertools.permutations(expected):
        index = LabelIndex(labels)
        assert dict(zip(labels, index.keys, strict=True)) == expected
        for number, label in enumerate(labels):
            assert index.find(label) == index.find(label.upper()) == index.find(expected[label]) == number


def test_case_and_spacing_tell_no_labels_apart():
    assert label_keys(["Fire Drake", "fire_drake", "Imp +", "imp+", "Imp"]) == (
        ("fire_drake",) * 2 + ("imp_plus",) * 2 + ("imp",)
    )


def test_a_sign_is_overlooked_only_where_it_tells_nothing_apart():
    index = LabelIndex(["Imp", "Imp+", "Fire Drake"])
    assert [index.find(typed) for typed in ("Imp++", "fire-drake", "Ogre")] == [None, 2, None]
