"""Identify and verify people: sample frames, extract features, train and rank."""
