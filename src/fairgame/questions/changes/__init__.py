"""What does a change do, and has anything moved since the baseline?"""
