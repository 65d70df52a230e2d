"""What is worked out from a flow, predicted or solved."""
