"""Explain a match: its evidence, the likely causes of a failure, and a mend for each."""
