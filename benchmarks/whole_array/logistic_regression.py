"""Gradient descent on small batches: slices, matrix products and ufuncs."""

import numpy as np
from numpy.typing import NDArray


def kernel(
    features: NDArray[np.float64], labels: NDArray[np.bool_], batch: int, epochs: int
) -> tuple[NDArray[np.float64], float]:
    weights = np.zeros(features.shape[1])
    bias = 0.0
    for _ in range(epochs):
        for start in range(0, len(labels), batch):
            x = features[start : start + batch]
            error = 1 / (1 + np.exp(-(x @ weights + bias))) - labels[start : start + batch]
            weights -= 0.05 * (x.T @ error) / batch
            bias -= 0.05 * error.mean()
    return weights, bias


def inputs() -> tuple[NDArray[np.float64], NDArray[np.bool_], int, int]:
    random = np.random.default_rng(23)
    features = random.standard_normal((3200, 10))
    labels = features @ random.standard_normal(10) + random.standard_normal(3200) > 0
    return features, labels, 32, 130
