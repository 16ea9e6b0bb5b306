"""What users ask for, and the workers that do it."""
