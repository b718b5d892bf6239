"""Who sits in the seats."""
