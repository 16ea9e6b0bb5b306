"""The layers that can be shown on a face."""

from enum import Enum


class Layer(Enum):
    TEXTURE = "Texture"
    DETECTED = "Detected"
    CORRECTED = "Corrected"
    AUGMENTED = "Augmented"
    PATHS = "Paths"
    GRAPH = "Graph"
    PATCHES = "Patches"
    CONTOURS = "Contours"
    DISTANCES = "Distances"
    LABELS = "Labels"
    CLOSE_UP = "Close-up"
    TRAILS = "Trails"
    RINGS = "Rings"
    ARROWS = "Arrows"
    WIREFRAME = "Wireframe"
    DEFORMATION = "Deformation"
    STRETCH = "Stretch"
    SHAPE_ASYMMETRY = "Shape asymmetry"
    MOVEMENT_ASYMMETRY = "Motion asymmetry"
    STILL_HEAD = "Still head"
    UNWRAPPED = "Unwrapped"


MAP_LAYERS = frozenset({Layer.DEFORMATION, Layer.STRETCH, Layer.SHAPE_ASYMMETRY, Layer.MOVEMENT_ASYMMETRY})
NEED_PATHS = frozenset({Layer.AUGMENTED, Layer.PATHS, Layer.GRAPH, Layer.PATCHES})
SHOW_MOTION = MAP_LAYERS - {Layer.SHAPE_ASYMMETRY} | {Layer.ARROWS, Layer.TRAILS}
NEED_REST = MAP_LAYERS | {Layer.ARROWS}
NEED_SKIN = NEED_REST | {Layer.WIREFRAME, Layer.UNWRAPPED, Layer.TRAILS}
QUICK_LAYERS = frozenset(Layer) - NEED_PATHS - {Layer.CONTOURS, Layer.RINGS}
