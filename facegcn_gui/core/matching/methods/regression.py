"""Han, Yap and Palmer's matcher: regress descriptors onto their neutral values, and find the nearest person."""

from collections.abc import Sequence

import numpy as np

from ...landmarks.face_model import face_model
from ..features.describers import DESCRIBERS
from ..features.regions import REGIONS, region_of
from .generated_people import FULL_TRAINING_SET, SCANS_EACH, generated_descriptors
from .matcher import Evidence, Model, Part, Sample, Training, means_by_person, parts
from .registry import Method
from .regressors import fit_regressor, predict

NEUTRAL_MARGIN_MM = 0.4  # frames this close to a person's calmest count as neutral too
MIN_SPREAD = 0.05  # no descriptor is trusted to better than this share of its spread
SPREAD_SHARES = {False: 0.1, True: 0.5}  # of a descriptor's size among two people, by whether expression varies it
SHRINKAGE = 0.3
MIN_SAMPLES_FOR_OWN_MODEL = 10  # people who make an expression


class Regression:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._all = [column for name in method.describers for column in DESCRIBERS[name].columns]
        self._used = [at for at, one in enumerate(self._all) if not (one.varies and "invariant" in method.variants)]

    def fit(self, samples: Sequence[Sample], people: np.ndarray, training: Training) -> Model:
        model = {"usual": np.ma.masked_invalid(np.concatenate([one.features() for one in samples])).mean(0).filled(0)}
        measured, owner, calm = self._rows(model, samples, people)
        names = np.repeat([one.expression for one in samples], [len(one.frames) for one in samples])
        lacking = FULL_TRAINING_SET - (np.bincount(owner) > 1).sum()
        if lacking > 0 and "as-scanned" not in self._method.variants:
            more = generated_descriptors(self._method.describers, model["usual"], lacking, training.seed)
            measured = np.vstack([measured, np.concatenate(more)[:, self._used]])
            owner = np.append(owner, owner.max() + 1 + np.arange(lacking).repeat(SCANS_EACH))
            calm = np.append(calm, np.tile(np.arange(SCANS_EACH) == 0, lacking))
        model["covariance"] = np.cov(measured.T) + np.diag(MIN_SPREAD * measured.var(0) + 1e-12)
        neutral = means_by_person(measured[calm], owner[calm])[owner]
        extra_spread = self._extra_spread(measured, owner)
        model |= fit_regressor(self._method.name, measured, neutral, owner, extra_spread, training.seed)
        if "per-expression" in self._method.variants:
            own = slice(len(names))  # Generated people's expressions have no names.
            model |= self._by_expression(
                measured[own], neutral[own], owner[own], np.where(calm[own], "", names), training
            )
        predicted = _predicted(model, measured)
        if "equal-weights" in self._method.variants:
            whitening = np.diag(1 / np.hypot(predicted.std(0), extra_spread))
        else:
            errors = predicted - means_by_person(predicted[calm], owner[calm])[owner]
            scatter = errors.T @ errors / len(errors)
            floor = SHRINKAGE * np.diag(scatter) + MIN_SPREAD**2 * (measured.var(0) + extra_spread**2)
            whitening = np.linalg.cholesky(np.linalg.inv(scatter + np.diag(floor)))
        return self.enrol(model | {"whitening": whitening}, samples, people)

    def enrol(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> Model:
        """Neutral frames go through the regression too, which draws every face towards the average alike."""
        measured, owner, calm = self._rows(model, samples, people)
        return model | {"gallery": means_by_person(_predicted(model, measured[calm]), owner[calm])}

    def rank(self, model: Model, probe: Sample) -> np.ndarray:
        predicted = _predicted(model, self._measured(model, probe)).mean(0)
        return -np.linalg.norm((model["gallery"] - predicted) @ self._whitening(model, probe), axis=1)

    def explain(self, model: Model, probe: Sample, first: int, second: int) -> Evidence:
        measured, gallery = self._measured(model, probe), model["gallery"][[first, second]]
        predicted = _predicted(model, measured).mean(0)
        whitening = self._whitening(model, probe)
        squares = (gallery - predicted) * ((gallery - predicted) @ whitening @ whitening.T)
        # A difference of distances is the difference of their squares over their sum.
        lead = (squares[1] - squares[0]) / (np.sqrt(squares.sum(1)).sum() + 1e-12)
        values = np.column_stack([measured.mean(0), predicted, *gallery]).tolist()
        by_descriptor = [
            Part(
                one.name,
                amount,
                one.landmarks,
                dict(zip(("measured", "predicted", "first", "second"), row, strict=True)),
                one.meaning,
            )
            for one, amount, row in zip([self._all[at] for at in self._used], lead.tolist(), values, strict=True)
        ]
        by_region, regions = np.zeros(len(REGIONS)), region_of(face_model().template)
        for part in by_descriptor:
            np.add.at(by_region, regions[list(part.landmarks)], part.amount / len(part.landmarks))
        return Evidence({"descriptor": by_descriptor, "region": parts(REGIONS, by_region)})

    def _whitening(self, model: Model, probe: Sample) -> np.ndarray:
        """The weights of the distance, without the descriptors that none of the probe's frames has."""
        whitening, missing = model["whitening"], ~np.isfinite(probe.features()[:, self._used]).any(0)
        unknown = np.linalg.qr(whitening[missing].T)[0]
        return whitening - whitening @ unknown @ unknown.T

    def _extra_spread(self, measured: np.ndarray, owner: np.ndarray) -> np.ndarray:
        """How much to widen each descriptor's spread, which is more when there are few people.

        A few people may agree on a descriptor by chance, and it would then decide every match.
        """
        shares = np.array([SPREAD_SHARES[self._all[at].varies] for at in self._used])
        return shares * abs(measured).mean(0) * 2 / len(set(owner)) + 1e-9

    def _measured(self, model: Model, sample: Sample) -> np.ndarray:
        """A sample's descriptors (frames, descriptors). One that couldn't be measured is predicted from the others."""
        offsets = (sample.features() - model["usual"])[:, self._used]
        missing = ~np.isfinite(offsets)
        offsets[missing] = 0
        for row in np.flatnonzero(missing.any(1)) if "covariance" in model else ():
            known, covariance = ~missing[row], model["covariance"]
            pulls = np.linalg.solve(covariance[np.ix_(known, known)], offsets[row, known])
            offsets[row, ~known] = covariance[np.ix_(~known, known)] @ pulls
        return model["usual"][self._used] + offsets

    def _rows(self, model: Model, samples: Sequence[Sample], people: np.ndarray) -> tuple[np.ndarray, ...]:
        """Returns every frame's descriptors, its person, and whether it is one of that person's neutral frames."""
        expression = np.concatenate([sample.expression_mm for sample in samples])
        owner = np.repeat(people, [len(sample.frames) for sample in samples])
        calmest = np.full(people.max() + 1, np.inf)
        np.minimum.at(calmest, owner, expression)
        calm = expression <= calmest[owner] + NEUTRAL_MARGIN_MM
        return np.concatenate([self._measured(model, sample) for sample in samples]), owner, calm

    def _by_expression(
        self, measured: np.ndarray, neutral: np.ndarray, owner: np.ndarray, names: np.ndarray, training: Training
    ) -> Model:
        """Fits a regressor for each common expression, and a classifier that tells which a probe shows."""
        from sklearn.linear_model import LogisticRegression

        common = [name for name in np.unique(names) if len(set(owner[names == name])) >= MIN_SAMPLES_FOR_OWN_MODEL]
        if len(common) < 3:
            return {}
        known, centre, spread = np.isin(names, common), measured.mean(0), measured.std(0) + 1e-9
        classifier = LogisticRegression(max_iter=300).fit((measured[known] - centre) / spread, names[known])
        own = [
            fit_regressor(
                self._method.name,
                measured[rows],
                neutral[rows],
                owner[rows],
                self._extra_spread(measured, owner),
                training.seed,
            )
            for rows in (np.isin(names, ["", name]) for name in common)
        ]
        return {
            "chooser": (classifier.coef_ / spread).T,
            "chooser_bias": classifier.intercept_ - classifier.coef_ @ (centre / spread),
            **{f"each.{name}": np.array([one[name] for one in own]) for name in own[0]},
        }


def _predicted(model: Model, measured: np.ndarray) -> np.ndarray:
    if "chooser" not in model:
        return predict(model, measured)
    odds = measured @ model["chooser"] + model["chooser_bias"]
    shares = np.exp(odds - odds.max(1, keepdims=True))
    stacked = {name.removeprefix("each."): arrays for name, arrays in model.items() if name.startswith("each.")}
    each = [predict({name: arrays[at] for name, arrays in stacked.items()}, measured) for at in range(odds.shape[1])]
    return np.einsum("fe,efd->fd", shares / shares.sum(1, keepdims=True), np.array(each))
