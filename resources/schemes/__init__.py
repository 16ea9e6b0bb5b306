"""The built-in landmark schemes."""
