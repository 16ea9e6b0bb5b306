"""Paint a random person's skin, hair, brows, lips and eyes onto an unwrapped head."""

import numpy as np
import scipy
from PIL import Image, ImageDraw, ImageFilter

from .heads import EYE, TEETH, TONGUE
from .unwrap import EYE_TILE_MM, HEIGHT, PIXELS_PER_MM, SKIN_HEIGHT, TILE, WIDTH, tile_centre

MM = PIXELS_PER_MM
DOWN = np.array([0, MM])
SKIN_TONES = np.array([(240, 202, 182), (222, 174, 140), (178, 126, 92), (104, 70, 54)])
HAIR_COLOURS = np.array([(28, 23, 22), (58, 40, 30), (98, 66, 42), (150, 118, 76), (128, 124, 120)])
IRIS_COLOURS = np.array([(74, 46, 26), (42, 28, 20), (86, 116, 140), (92, 104, 70)])


def paint_head(landmarks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Paints a texture (height, width, 3) of uint8. `landmarks` (68, 2) are the iBUG points' pixels in it."""
    tone = rng.uniform(0, 3)
    skin = np.array([np.interp(tone, range(4), channel) for channel in SKIN_TONES.T]) * rng.normal(1, 0.015, 3)
    hair = HAIR_COLOURS[rng.integers(5 if tone < 1.3 else 2)]
    canvas = _Canvas(skin, rng)
    _complexion(canvas, landmarks, skin)
    if rng.random() < 0.35:
        _beard(canvas, landmarks, hair)
    _scalp(canvas, landmarks, hair)
    _lips(canvas, landmarks, skin)
    _eyelids(canvas, landmarks, skin)
    _brows(canvas, landmarks, hair)
    _tiles(canvas, IRIS_COLOURS[rng.integers(4 if tone < 1.3 else 2)])
    grain = 1 + 0.02 * canvas.noise(25) + 0.015 * canvas.noise(4) + 0.018 * canvas.noise(0.8)
    return (np.asarray(canvas.image) * grain[..., None]).clip(0, 255).astype(np.uint8)


class _Canvas:
    def __init__(self, colour: np.ndarray, rng: np.random.Generator) -> None:
        self.image, self.rng = Image.new("RGB", (WIDTH, HEIGHT), _rgb(colour)), rng

    def noise(self, grain_mm: float, stretch: float = 1) -> np.ndarray:
        cells = self.rng.standard_normal(
            (int(HEIGHT / MM / grain_mm / stretch), int(WIDTH / MM / grain_mm)), np.float32
        )
        return np.asarray(Image.fromarray(cells).resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR))

    def fill(self, outline: np.ndarray, colour: np.ndarray, blur_mm: float, opacity: float | np.ndarray = 1.0) -> None:
        """Lay a soft-edged polygon over the image. `opacity` may be an image of the canvas's size."""
        left, top = np.maximum(outline.min(0) - 3 * MM * blur_mm - 2, 0).astype(int)
        right, bottom = np.minimum(outline.max(0) + 3 * MM * blur_mm + 2, (WIDTH, HEIGHT)).astype(int)
        mask = Image.new("L", (2 * (right - left), 2 * (bottom - top)))
        ImageDraw.Draw(mask).polygon((2 * (outline - (left, top))).ravel().tolist(), fill=255)
        strength = np.broadcast_to(opacity, (HEIGHT, WIDTH))[top:bottom, left:right].clip(0, 1)
        soft = np.asarray(mask.reduce(2).filter(ImageFilter.GaussianBlur(MM * blur_mm))) * strength
        self.image.paste(_rgb(colour), (left, top), Image.fromarray(soft.astype(np.uint8)))


def _rgb(colour: np.ndarray) -> tuple[int, ...]:
    return tuple(np.clip(colour, 0, 255).astype(int).tolist())


def _curve(points: np.ndarray) -> np.ndarray:
    return scipy.interpolate.CubicSpline(range(len(points)), points)(np.linspace(0, len(points) - 1, 32))


def _band(line: np.ndarray, above_mm: float | np.ndarray, below_mm: float | np.ndarray) -> np.ndarray:
    upper, lower = line - np.reshape(above_mm, (-1, 1)) * DOWN, line + np.reshape(below_mm, (-1, 1)) * DOWN
    return np.concatenate([upper, lower[::-1]])


def _oval(centre: np.ndarray, across_mm: float, down_mm: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 40)
    return centre + MM * np.column_stack([across_mm * np.cos(angles), down_mm * np.sin(angles)])


def _complexion(canvas: _Canvas, landmarks: np.ndarray, skin: np.ndarray) -> None:
    rng = canvas.rng
    flush = rng.uniform(0.2, 0.8)
    for centre, radius in (
        (landmarks[[2, 31, 41]].mean(0), 17),
        (landmarks[[14, 35, 46]].mean(0), 17),
        (landmarks[30], 7),
    ):
        canvas.fill(_oval(centre, radius, radius), skin * [0.98, 0.84, 0.84], radius / 2, flush)
    for _ in range(rng.choice([2, 6, 40])):
        size = rng.uniform(0.4, 1.0)
        canvas.fill(_oval(landmarks[29] + rng.normal(0, 32 * MM, 2).clip(-200, 200), size, size), skin * 0.62, 0.3, 0.6)


def _beard(canvas: _Canvas, landmarks: np.ndarray, hair: np.ndarray) -> None:
    cheeks = landmarks[[2, 14]] * 0.4 + landmarks[[48, 54]] * 0.6
    upper = np.array([landmarks[1], cheeks[0], *(landmarks[31:36] + 3 * DOWN), cheeks[1], landmarks[15]])
    lower = landmarks[15:0:-1] + (landmarks[15:0:-1] - landmarks[30]) * [0.08, 0.2]
    density = canvas.rng.uniform(0.15, 0.7)
    canvas.fill(np.concatenate([upper, lower]), hair, 3, density + 0.2 * canvas.noise(0.5, 2))


def _scalp(canvas: _Canvas, landmarks: np.ndarray, hair: np.ndarray) -> None:
    eyes, ear = landmarks[36:48].mean(0), (landmarks[16, 0] - landmarks[0, 0]) / 2 / MM
    brow = canvas.rng.uniform(62, 78)
    half = [(0, -brow), (38, 2 - brow), (ear - 30, -45), (ear - 12, -18), (ear - 3, 2), (ear + 4, -10)]
    half += [(ear + 28, -14), (ear + 48, 0), (ear + 62, 45), (WIDTH / 2 / MM, 65), (WIDTH / 2 / MM, -eyes[1] / MM)]
    outline = eyes + MM * np.concatenate([half, np.multiply(half, (-1, 1))[::-1]])
    canvas.fill(outline, hair, 2.5, 0.97)
    canvas.fill(outline, hair * 1.7 + 8, 2.5, 0.2 + 0.25 * canvas.noise(0.6, 8))


def _lips(canvas: _Canvas, landmarks: np.ndarray, skin: np.ndarray) -> None:
    rng = canvas.rng
    outline = np.concatenate(
        [_curve(landmarks[48:52]), _curve(landmarks[51:55]), _curve(landmarks[[54, 55, 56, 57, 58, 59, 48]])]
    )
    colour = skin * [rng.uniform(0.8, 0.93), rng.uniform(0.55, 0.72), rng.uniform(0.62, 0.78)]
    canvas.fill(outline, colour, rng.uniform(0.4, 1.1), rng.uniform(0.45, 1) + 0.06 * canvas.noise(0.6, 8))
    seam = np.concatenate([_curve(landmarks[60:65]), _curve(landmarks[[64, 65, 66, 67, 60]])])
    canvas.fill(seam, colour * 0.5, 0.6, rng.uniform(0.4, 1))


def _eyelids(canvas: _Canvas, landmarks: np.ndarray, skin: np.ndarray) -> None:
    rng = canvas.rng
    shadow, lashes, darkness = rng.uniform(0.15, 0.7), rng.uniform(0.5, 1.3), rng.uniform(0.6, 0.95)
    taper = np.sin(np.linspace(0.3, np.pi - 0.3, 32))
    for eye in (landmarks[36:42], landmarks[42:48]):
        upper, lower = _curve(eye[:4]), _curve(eye[[0, 5, 4, 3]])
        canvas.fill(_oval(eye.mean(0), 15, 9), skin * [0.76, 0.68, 0.7], 3, shadow)
        canvas.fill(np.concatenate([upper, lower[::-1]]), skin * [0.9, 0.66, 0.66], 0.4)
        canvas.fill(_band(upper, lashes * taper, 0.5 * taper), np.array([26, 20, 18]), 0.35, darkness)
        canvas.fill(_band(lower, -0.4 * taper, 1.1 * taper), np.array([50, 36, 30]), 0.4, darkness / 2)


def _brows(canvas: _Canvas, landmarks: np.ndarray, hair: np.ndarray) -> None:
    rng = canvas.rng
    outer, inner = rng.uniform([0.25, 0.5], [1.1, 1.1])  # from tapering to blunt
    thickness = rng.uniform(4, 9) * np.interp(range(32), [0, 12, 26, 31], [outer, (1 + outer) / 2, 1, inner])
    share_below = rng.uniform(0.45, 0.9)  # raters put brow points anywhere from the brow's middle to its upper edge
    strands, blur = rng.uniform(0.55, 1.1) + rng.uniform(0.03, 0.25) * canvas.noise(1.5, 0.3), rng.uniform(0.5, 1.3)
    for brow in (landmarks[17:22], landmarks[26:21:-1]):
        line = _curve(brow)
        along = np.gradient(line, axis=0)
        down = along[:, ::-1] * [-1, 1] * np.sign(along[16, 0]) / np.linalg.norm(along, axis=1, keepdims=True)
        width = MM * thickness[:, None] * down
        outline = np.concatenate([line - (1 - share_below) * width, (line + share_below * width)[::-1]])
        canvas.fill(outline, hair * 0.8, blur, strands)


def _tiles(canvas: _Canvas, iris: np.ndarray) -> None:
    draw, white = ImageDraw.Draw(canvas.image), _rgb(np.array([220, 206, 198]) * canvas.rng.uniform(0.7, 1))
    for part, colour in ((EYE, white), (TEETH, (216, 208, 190)), (TONGUE, (96, 40, 42))):
        draw.rectangle([(part - 1) * TILE, SKIN_HEIGHT, part * TILE, HEIGHT], fill=colour)
    zoom, radius = TILE / EYE_TILE_MM / MM, canvas.rng.uniform(5.4, 6.2)
    for size, tint in ((radius, iris * 0.5), (radius - 0.7, iris), (canvas.rng.uniform(1.6, 2.6), np.full(3, 10))):
        canvas.fill(_oval(tile_centre(EYE), size * zoom, size * zoom), tint, 0.3)
    for gap in (0, 15, 27, 38, 47, -15, -27, -38, -47):
        x = tile_centre(TEETH)[0] + gap
        draw.line([x, SKIN_HEIGHT, x, HEIGHT], fill=(150, 136, 118))
