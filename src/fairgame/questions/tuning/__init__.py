"""How does balance depend on the rules, and which values meet the targets?"""
