"""Comparing flows: quantities, differences, the table, plots and the report."""
