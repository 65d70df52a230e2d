"""Seeded road vehicles and bluff bodies for the tunnel, about one unit long."""
