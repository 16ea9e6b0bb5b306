"""Write the demo's scans: a few synthetic people, each neutral and in six expressions."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy
from PIL import Image

from ..core.geometry.mesh import Mesh, Texture
from ..core.io.atomic import replacing
from ..core.io.layouts.recordings import Recording
from .heads import makehuman
from .paint import paint_head
from .unwrap import Unwrapping, unwrap

PEOPLE, FRAMES, FIRST_FRAMES = 8, 4, 25
SEED = 5
PLANTED, PLANTED_PERSON = "Planted failure", 1
SCANNER_NOISE_MM = 0.03
BETWEEN_PEOPLE, BETWEEN_SEQUENCES = 0.7, 0.06  # in the model's standard deviations; further out, heads look odd
CHEEK, CHEEK_NORMAL, SWELLING_REACH_MM = np.array([45, -45, 5]), np.array([0.7, 0, 0.7]), 22.0
EXPRESSIONS = {
    "Happy": {"mouthSmile": 0.85, "cheekSquint": 0.5, "eyeSquint": 0.2, "mouthUpperUp": 0.3, "jawOpen": 0.12},
    "Neutral": {},
    "Angry": {"browDown": 1.0, "eyeSquint": 0.5, "mouthPress": 0.7, "noseSneer": 0.3},
    "Disgust": {"noseSneer": 0.8, "mouthUpperUp": 0.6, "browDown": 0.6, "mouthFrown": 0.3},
    "Fear": {"browInnerUp": 0.9, "eyeWide": 0.8, "mouthStretch": 0.7, "jawOpen": 0.2},
    "Sad": {"browInnerUp": 0.8, "mouthFrown": 0.9, "mouthShrugLower": 0.5, "eyeBlink": 0.2},
    "Surprise": {"browInnerUp": 0.8, "browOuterUp": 0.9, "eyeWide": 0.7, "jawOpen": 0.5},
    PLANTED: {"mouthSmile": 0.4},
}


@dataclass(frozen=True)
class Visit:
    """How a patient's left side is on one day."""

    subject: str
    session: str
    left_strength: float  # the share of its usual movement
    swelling_mm: float  # of the cheek


@dataclass(frozen=True)
class SyntheticSequence:
    folder: Path  # of the whole cohort
    person: int
    expression: str
    frame_count: int
    visit: Visit | None = None

    @property
    def recording(self) -> Recording:
        subject, session = (
            (self.visit.subject, self.visit.session) if self.visit else (f"Demo{self.person + 1:02d}", "")
        )
        folder = self.folder / subject / session / self.expression
        frames = {number: folder / f"{number:03d}.ply" for number in range(self.frame_count)}
        return Recording(subject, session, self.expression, frames, folder / "*")


def demo_sequences(folder: Path, people: int = PEOPLE) -> list[SyntheticSequence]:
    """Lists the demo's sequences. The first is long enough to play."""
    lengths = {expression: FRAMES if actions else 1 for expression, actions in EXPRESSIONS.items()}
    return [
        SyntheticSequence(
            folder.resolve(), person, expression, FIRST_FRAMES if (person, expression) == (0, "Happy") else length
        )
        for person in range(people)
        for expression, length in lengths.items()
        if expression != PLANTED or person == PLANTED_PERSON
    ]


def perform(sequence: SyntheticSequence) -> tuple[list[np.ndarray], Texture]:
    """Returns each frame's vertices, and the skin's texture under this sequence's light."""
    model = makehuman()
    take = [1 + list(EXPRESSIONS).index(sequence.expression), *sequence.recording.session.encode()]
    rng = np.random.default_rng([SEED, sequence.person, *take])
    person, variation = (
        model.person(source) - model.mean for source in (np.random.default_rng([SEED, sequence.person]), rng)
    )
    neutral = model.mean + BETWEEN_PEOPLE * person + BETWEEN_SEQUENCES * variation
    peak = model.strengths(EXPRESSIONS[sequence.expression]) * rng.uniform(0.8, 1.1, len(model.actions))
    if visit := sequence.visit:
        peak[np.char.endswith(model.action_names, "Left")] *= visit.left_strength
        neutral = model.mean + BETWEEN_PEOPLE * person + visit.swelling_mm * _swelling()  # Nothing else changes.
    pose, sway = rng.normal(0, [3, 4, 2], (2, 3))
    frames = []
    for time in np.linspace(0, 1, sequence.frame_count, endpoint=False):
        blink = model.strengths({"eyeBlink": np.exp(-(((time - 0.88) / 0.035) ** 2))})
        face = neutral + model.movement(np.maximum(peak * np.sin(np.pi * time) ** 2, blink))
        turn = scipy.spatial.transform.Rotation.from_euler("xyz", pose + sway * np.sin(2 * np.pi * time), degrees=True)
        frames.append(turn.apply(face + rng.normal(0, SCANNER_NOISE_MM, face.shape)).astype(np.float32))
    light = (rng.uniform(0.9, 1.05) * rng.normal(1, 0.015, 3)).astype(np.float32)
    return frames, Texture(
        (_skin(sequence.person) * light).clip(0, 255).astype(np.uint8), _layout().uv, _layout().triangles
    )


def write_sequence(sequence: SyntheticSequence) -> None:
    """Writes a sequence's frames and texture, unless all its frames are already there."""
    paths = sequence.recording.frames
    if all(path.exists() for path in paths.values()):
        return
    frames, skin = perform(sequence)
    with replacing(paths[0].with_name("skin.jpg")) as temporary:
        Image.fromarray(skin.image).save(temporary, quality=90)
    for path, vertices in zip(paths.values(), frames, strict=True):
        with replacing(path) as temporary:
            temporary.write_bytes(_as_ply(Mesh(vertices, makehuman().triangles, texture=skin).split_at_seams()))


def _swelling() -> np.ndarray:
    """The offsets (vertices, 3) that raise the left cheek by a millimetre."""
    distances = np.linalg.norm(makehuman().mean - CHEEK, axis=1, keepdims=True)
    return np.exp(-((distances / SWELLING_REACH_MM) ** 2)) * CHEEK_NORMAL


@cache
def _layout() -> Unwrapping:
    return unwrap(makehuman())


@cache
def _skin(person: int) -> np.ndarray:
    return paint_head(_layout().landmark_pixels, np.random.default_rng([SEED, person, 0, 1]))


def _as_ply(mesh: Mesh) -> bytes:
    assert mesh.texture
    faces = np.empty(len(mesh.triangles), [("size", "u1"), ("corners", "<u2", 3)])
    faces["size"], faces["corners"] = 3, mesh.triangles
    header = [
        "ply",
        "format binary_little_endian 1.0",
        "comment TextureFile skin.jpg",
        f"element vertex {len(mesh.vertices)}",
        *(f"property float {name}" for name in "xyzst"),
        f"element face {len(faces)}",
        "property list uchar ushort vertex_indices",
        "end_header\n",
    ]
    vertices = np.hstack([mesh.vertices, mesh.texture.uv]).astype("<f4")
    return "\n".join(header).encode() + vertices.tobytes() + faces.tobytes()
