"""The OpenFOAM wind tunnel."""
