"""The 3D view. Everything here runs on the GUI thread and draws in the body frame."""
