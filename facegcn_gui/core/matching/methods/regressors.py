"""The three ways that Han, Yap and Palmer predict neutral descriptors: PLS, least squares and a neural network."""

import warnings

import numpy as np

from .matcher import Model

FOLDS = 5
HIDDEN, WEIGHT_DECAY, MAX_STEPS = 32, 3.0, 150


def fit_regressor(
    kind: str, measured: np.ndarray, neutral: np.ndarray, owner: np.ndarray, extra_spread: np.ndarray, seed: int
) -> Model:
    """Fits a map from `measured` to `neutral`, both (frames, descriptors).

    `owner` is each row's person, and `extra_spread` widens each descriptor's spread.
    """
    centre, goal = measured.mean(0), neutral.mean(0)
    spread, goal_spread = np.hypot(measured.std(0), extra_spread), np.hypot(neutral.std(0), extra_spread)
    inputs, outputs = (measured - centre) / spread, (neutral - goal) / goal_spread
    if kind == "mlp":
        (inner, outer), (inner_bias, bias) = _network(inputs, outputs, seed)
        return {
            "inner": inner / spread[:, None],
            "inner_bias": inner_bias - centre / spread @ inner,
            "slope": outer * goal_spread,
            "intercept": goal + bias * goal_spread,
        }
    slope = _pls(inputs, outputs, owner) if kind == "pls" else np.linalg.lstsq(inputs, outputs, rcond=1e-6)[0]
    slope = slope / spread[:, None] * goal_spread
    return {"slope": slope, "intercept": goal - centre @ slope}


def predict(model: Model, measured: np.ndarray) -> np.ndarray:
    inputs = np.tanh(measured @ model["inner"] + model["inner_bias"]) if "inner" in model else measured
    return inputs @ model["slope"] + model["intercept"]


def _network(inputs: np.ndarray, outputs: np.ndarray, seed: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(
        hidden_layer_sizes=[HIDDEN],
        activation="tanh",
        solver="lbfgs",
        alpha=WEIGHT_DECAY * len(inputs) / 100,
        max_iter=MAX_STEPS,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore"):  # stopping early is meant
        network.fit(inputs, outputs)
    return network.coefs_, network.intercepts_


def _pls(inputs: np.ndarray, outputs: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Returns the PLS slopes, with the number of components that best predicts people who were left out."""
    from sklearn.model_selection import GroupKFold

    people = len(set(owner))
    if people < 4:  # too few to leave any out
        return _pls_slopes(inputs, outputs, min(inputs.shape[1], max(people - 1, len(inputs) // 3, 1)))[-1]
    slopes = _pls_slopes(inputs, outputs, min(inputs.shape[1], people - 1))
    errors = np.zeros(len(slopes))
    for train, test in GroupKFold(min(FOLDS, people)).split(inputs, groups=owner):
        tried = _pls_slopes(inputs[train], outputs[train], len(slopes))
        predicted = (inputs[test] - inputs[train].mean(0)) @ tried + outputs[train].mean(0)
        errors += ((predicted - outputs[test]) ** 2).sum((1, 2))
    return slopes[errors.argmin()]


def _pls_slopes(inputs: np.ndarray, outputs: np.ndarray, components: int) -> np.ndarray:
    """Returns the slopes (components, inputs, outputs) with one component, with two, and so on."""
    from sklearn.cross_decomposition import PLSRegression

    # PLS sees only sums of products, which a few rows can carry for thousands.
    both = np.hstack([inputs, outputs])
    few = np.asarray(np.linalg.qr(both - both.mean(0), mode="r"))
    with warnings.catch_warnings(action="ignore"):  # a small gallery runs out of components early, which is harmless
        fitted = PLSRegression(components, scale=False, max_iter=100).fit(*np.hsplit(np.vstack([few, -few]), 2))
    return np.einsum("ik,ok->kio", fitted.x_rotations_, fitted.y_loadings_).cumsum(0)
