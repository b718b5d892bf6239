"""Is it fair? Seats, roles, cards, events and length."""
