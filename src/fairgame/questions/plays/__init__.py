"""What do logs of real plays show?"""
