"""The matchers by name, and their variants. Each is imported only when it runs, as torch takes seconds to load."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np

from ...errors import FaceGCNError
from .matcher import Matcher

DEFAULT_METHOD = "best"
GRAPH_VARIANTS = {
    "shape-only": "Without colour",
    "texture-only": "Without shape",
    "no-augmentation": "The 68 landmarks alone",
    "k100": "100 points in each patch",
    "one-frame": "The middle frame of each sequence",
    "own-vertices": "The scan's own vertices, not resampled",
    "as-scanned": "Train on the scans as they are, without varied copies",
}
MORE_DESCRIPTORS = {
    "t-profiles": "Add the curvature down the midline and across the eyes",
    "areas": "Add areas",
    "curvatures": "Add the curvature of the surface",
}
REGRESSION_VARIANTS = {
    "invariant": "Only A to D, the brows and the nose",
    "chords": "Contours as sums of chords, as in the paper's equation 3",
    "paper-points": "Chords between the 83 points of BU-3DFE",
    "nostril-width": "Nose width under the nostrils, as in models from release 0.2",
    **MORE_DESCRIPTORS,
    "extended": "Add all three",
    "equal-weights": "Don't learn how to weigh the descriptors",
    "per-expression": "A model for each expression",
    "as-scanned": "Train on the scans as they are, without generated people",
}
EXCLUSIVE = [{"shape-only", "texture-only"}, {"chords", "paper-points"}, {"nostril-width", "paper-points"}]
NEUTRAL_DISTANCE = "minus the distance between predicted neutral faces; 0 is best"


@dataclass(frozen=True)
class Family:
    title: str
    score_meaning: str
    matcher: str  # its module in this package and its class
    describer: str
    variants: dict[str, str] = field(default_factory=dict)
    learns: bool = True  # needs at least two people to train on
    says_unknown: bool = False


FAMILIES = {
    "best": Family(
        "Best",
        "likeness of shape and colour; strangers get about 0, and over 0.4 is rare for them",
        "best.Best",
        "signature",
        learns=False,
        says_unknown=True,
    ),
    "surface": Family(
        "Surface",
        "minus the mean distance in mm between the aligned faces; 0 is best",
        "surface.SurfaceMatcher",
        "depths",
        learns=False,
        says_unknown=True,
    ),
    "facegcn": Family(
        "Face-GCN",
        "the network's share for each person, from 0 to 1",
        "facegcn.GraphMatcher",
        "patches",
        GRAPH_VARIANTS,
    ),
    "pls": Family("PLS", NEUTRAL_DISTANCE, "regression.Regression", "ratios", REGRESSION_VARIANTS),
    "mlr": Family("MLR", NEUTRAL_DISTANCE, "regression.Regression", "ratios", REGRESSION_VARIANTS),
    "mlp": Family("MLP", NEUTRAL_DISTANCE, "regression.Regression", "ratios", REGRESSION_VARIANTS),
    "baseline": Family(
        "Baseline", "minus the difference in scan size and median colour", "baseline.Baseline", "size and colour"
    ),
}


@dataclass(frozen=True)
class Method:
    name: str = DEFAULT_METHOD
    variants: tuple[str, ...] = ()

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    @property
    def title(self) -> str:
        return self.family.title + (f" ({', '.join(self.variants)})" if self.variants else "")

    @property
    def spelling(self) -> str:
        """The name and variants as `method_named` reads them, such as 'pls+extended'."""
        return "+".join((self.name, *self.variants))

    @property
    def describers(self) -> tuple[str, ...]:
        """The names of the describers whose features are joined end to end for this method."""
        instead = (name for name in ("own-vertices", "chords", "paper-points") if name in self.variants)
        first = next(instead, self.family.describer)
        if "nostril-width" in self.variants:
            first += " by the nostrils"
        return (first, *(name for name in MORE_DESCRIPTORS if name in self.variants or "extended" in self.variants))

    @property
    def is_network(self) -> bool:
        return self.name == "facegcn"

    def matcher(self) -> Matcher:
        module, name = self.family.matcher.split(".")
        return getattr(import_module(f".{module}", __package__), name)(self)

    def shown(self, score: float) -> float:
        """A score as users see it. Face-GCN ranks by the logarithms of its shares, whose parts add up."""
        return float(np.exp(score) if self.is_network else score)


def method_named(spelling: "str | Method", variants: Iterable[str] = ()) -> Method:
    """Looks up a method by its name, with any variants after plus signs, as in 'pls+extended'."""
    name, *own = (spelling if isinstance(spelling, str) else spelling.spelling).split("+")
    if name not in FAMILIES:
        raise FaceGCNError(f"there is no method '{name}': choose from {', '.join(FAMILIES)}")
    chosen, known = {*own, *variants}, FAMILIES[name].variants
    for unknown in sorted(chosen - known.keys()):
        raise FaceGCNError(
            f"{name} has no variant '{unknown}'" + (f": choose from {', '.join(known)}" if known else "")
        )
    for pair in EXCLUSIVE:
        if pair <= chosen:
            raise FaceGCNError("the variants {} and {} can't go together".format(*sorted(pair)))
    return Method(name, tuple(variant for variant in known if variant in chosen))
