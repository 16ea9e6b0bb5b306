"""The parts of a generated scan: a head, its skin, the light, a scanner and what goes wrong."""
