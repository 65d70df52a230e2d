"""Training a model on a case store. Needs neither VTK nor Qt."""
