"""From a CAD file to an even, oriented sample of its wetted surface."""
