"""Surfaces, rendering to arrays, geodesics and alignment."""
