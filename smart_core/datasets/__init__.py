"""Other people's CFD: finding it, reading it and converting it to cases."""
