"""What is open and what the user is doing with it. Widgets only show this."""
