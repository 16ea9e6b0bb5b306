"""Features, matchers, and the protocols that judge them."""
