"""How long Face-GCN trains. It is kept apart from the network, so that an estimate needn't import torch."""

BATCH, CLIP_FRAMES = 16, 3
EPOCHS, MIN_STEPS = 40, 200
STEP_SECONDS = 0.06  # on two cores


def step_count(sequences: int, *, stills: bool = False) -> int:
    """Stills need more steps, as all their variety comes from augmentation. Each step then costs a third as much."""
    return max(MIN_STEPS * (3 if stills else 1), EPOCHS * sequences // BATCH)


def training_seconds(sequences: int) -> float:
    return STEP_SECONDS * step_count(sequences)
