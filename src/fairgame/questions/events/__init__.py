"""How often does each event happen?"""
