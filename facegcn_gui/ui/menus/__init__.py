"""Every action, in tables by menu."""
