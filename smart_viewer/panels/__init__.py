"""The docked panels and the other widgets around the 3D view."""
