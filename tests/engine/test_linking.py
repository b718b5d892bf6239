"""Linking finds undefined symbols before a call of one can crash the process."""

from fairgame.engine import linking


def test_a_symbol_that_nothing_defines_is_found():
    linking.LoadedCode([])
    text = """declare double @no_such_function(double)
    declare double @cos(double)
    define double @f(double %x) {
      %y = call double @cos(double %x)
      %z = call double @no_such_function(double %y)
      ret double %z
    }"""
    assert linking.unresolved(linking.optimise_and_emit(linking.link_module(text), ["f"], 1)) == ["no_such_function"]
