"""Three steps of a job on a long signal."""

import numpy as np


def noise(count: int):
    """Gives the same random samples each time."""
    return np.random.default_rng(1).random(count)


def scale(samples, gain: float):
    """Multiplies each sample."""
    return np.asarray(samples) * gain


def peak(samples):
    """Gives the greatest sample."""
    return float(np.max(samples))
