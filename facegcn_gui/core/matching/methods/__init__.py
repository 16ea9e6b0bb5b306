"""The matchers. Each follows the protocol in `matcher.py`, and is listed in `registry.py`."""
