"""Do the designer's formulas, the solver and the simulation agree?"""
