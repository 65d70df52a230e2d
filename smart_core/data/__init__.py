"""Solved cases and the store that holds them."""
