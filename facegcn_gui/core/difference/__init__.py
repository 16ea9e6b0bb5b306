"""How one face's surface differs from another's."""
