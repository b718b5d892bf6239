"""What a report analysed, what it left out, and how to repeat it."""
