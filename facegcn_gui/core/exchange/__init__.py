"""Import and export a project's landmarks."""
