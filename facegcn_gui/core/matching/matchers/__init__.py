"""The matchers. Each keeps the contract in `matching/matcher.py`."""
