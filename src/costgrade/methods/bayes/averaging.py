"""Average the posterior over the noise level and over the prior's outlooks."""

from dataclasses import dataclass

import numpy as np

from costgrade.core.arrays import Floats
from costgrade.methods.bayes import noise
from costgrade.methods.bayes.prior import Prior
from costgrade.methods.bayes.propagation import Approximation, Mixtures, propagate

# Log noise levels tried first, from the log of the costs' spread. More go in wherever the weight lies.
_FIRST_LEVELS = np.array([np.log(noise.LEAST_NOISE), -7, -5, -3.5, -2.5, -1.8, -1.2, -0.6, 0, 0.7, 1.6])
_NEGLIGIBLE = 0.02
_LEVEL_SD = 10.0
# With this many rows, and several to each coefficient, the noise level is as good as known.
_MANY_ROWS, _ROWS_TO_A_COEFFICIENT = 200, 5


@dataclass(frozen=True)
class Average:
    """The mean and covariance of the slopes and then the level; the noise variance; each row's doubt."""

    mean: Floats
    covariance: Floats
    noise: float
    doubt: Floats


def average(z: Floats, y: Floats, prior: Prior) -> Average:
    """For standardised terms z (n, p), and centred costs y that are not all the same."""
    x = np.column_stack([z @ prior.basis, np.ones(len(y))])
    width = x.shape[1]
    levels, batches, weights = _explore(x, y, prior)
    means = np.vstack([batch.normal.means[:, :width] for batch in batches])
    mean = weights.ravel() @ means
    covariance = (means - mean).T * weights.ravel() @ (means - mean)
    ends = np.cumsum([len(batch.log_evidence) for batch in batches])
    for batch, share in zip(batches, np.split(weights.ravel(), ends[:-1]), strict=True):
        covariance += batch.normal.covariance(share)
    to_terms = np.zeros((z.shape[1] + 1, width))
    to_terms[:-1, :-1], to_terms[-1, -1] = prior.basis, 1
    return Average(
        to_terms @ mean,
        to_terms @ covariance @ to_terms.T,
        float(weights.sum(axis=1) @ noise.genuine_variance(levels)),
        weights.ravel() @ np.vstack([batch.shares[noise.STRAY, :, width:] for batch in batches]),
    )


def _explore(x: Floats, y: Floats, prior: Prior) -> tuple[Floats, list[Approximation], Floats]:
    """The log noise levels tried, their fits, and the posterior weights (levels, outlooks)."""
    rows, width = x.shape
    known = rows >= max(_MANY_ROWS, _ROWS_TO_A_COEFFICIENT * width)
    fresh = np.array([noise.likeliest_log_noise(x, y)]) if known else np.log(y.std()) + _FIRST_LEVELS
    levels, batches = np.empty(0), []
    while fresh.size:
        batches.append(propagate(x, _factors(y, prior, fresh)))
        levels = np.append(levels, fresh)
        evidence = np.concatenate([batch.log_evidence for batch in batches]).reshape(len(levels), -1)
        log_density = evidence + np.log(prior.outlooks) + noise.log_noise_prior(levels)[:, None]
        weights = np.exp(log_density - log_density.max())
        if known:
            break
        order = np.argsort(levels)
        weights[order] *= np.gradient(levels[order])[:, None]
        fresh = _between(levels[order], weights[order].sum(axis=1) / weights.sum(), 2.1 / np.sqrt(rows))
    return levels, batches, weights / weights.sum()


def _between(levels: Floats, weights: Floats, widest: float) -> Floats:
    """The middle of each gap that is too wide for the weight at its ends."""
    coarse = (np.diff(levels) > widest) & (weights[:-1] + weights[1:] > _NEGLIGIBLE)
    return np.asarray(((levels[:-1] + levels[1:]) / 2)[coarse])


def _factors(y: Floats, prior: Prior, levels: Floats) -> Mixtures:
    """One setting for each noise level and outlook; factors for the effects, the level and the rows."""
    effects = prior.effects
    normals, outlooks, width = effects.weights.shape
    shape = (normals, len(levels), outlooks, width + 1 + len(y))
    weights, means, variances = np.zeros(shape), np.zeros(shape), np.ones(shape)
    weights[..., :width] = effects.weights[:, None]
    means[..., :width] = effects.means[:, None]
    variances[..., :width] = effects.variances[:, None]
    weights[0, ..., width], variances[0, ..., width] = 1, (_LEVEL_SD * y.std()) ** 2
    errors = np.s_[: len(noise.CHANCES), ..., width + 1 :]
    weights[errors] = noise.CHANCES[:, None, None, None]
    means[errors] = y
    variances[errors] = noise.error_variances(levels)[..., None, None]
    flat = (normals, -1, shape[-1])
    signs = np.append(effects.signs, np.zeros(1 + len(y)))
    return Mixtures(weights.reshape(flat), means.reshape(flat), variances.reshape(flat), signs)
