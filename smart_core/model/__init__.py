"""The SMART network, its inputs and its file."""
