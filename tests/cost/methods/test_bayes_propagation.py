"""The approximation behind bayes, against posteriors that can be computed exactly."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp, softmax

from costgrade.cost.methods.bayes.normal import solve_normal
from costgrade.cost.methods.bayes.propagation import Mixtures, propagate


def exact_normal(x, y, means, variances):
    """The coefficients' posterior mean and covariance, and the log evidence."""
    width = x.shape[1]
    prior = np.diag(variances[:width])
    between_rows = x @ prior @ x.T + np.diag(variances[width:])
    gain = prior @ x.T @ np.linalg.inv(between_rows)
    evidence = stats.multivariate_normal(x @ means, between_rows).logpdf(y)
    return means + gain @ (y - x @ means), prior - gain @ x @ prior, evidence


@pytest.mark.parametrize("shape", [(9, 3), (3, 9)], ids=["tall", "wide"])
def test_both_solvers_give_the_textbook_posterior(shape):
    random = np.random.default_rng(0)
    x, width = random.normal(size=shape), shape[1]
    centres, variances = random.normal(size=12), random.uniform(0.1, 2, 12)
    mean, covariance, _ = exact_normal(x, centres[width:], centres[:width], variances)
    normal = solve_normal(x, 1 / variances[None], (centres / variances)[None])
    assert normal.means[0] == pytest.approx([*mean, *x @ mean])
    assert normal.variances[0] == pytest.approx([*np.diag(covariance), *np.diag(x @ covariance @ x.T)])
    assert normal.covariance(np.ones(1)) == pytest.approx(covariance)
    assert normal.log_determinant[0] == pytest.approx(-np.linalg.slogdet(covariance)[1])


@pytest.mark.parametrize("seed", range(4))
def test_mixtures_come_close_to_the_sum_over_every_combination(seed):
    random = np.random.default_rng(seed)
    rows, width = 6, 3
    x = random.normal(size=(rows, width))
    y = x @ [0.8, 0.1, 0] + random.normal(0, 0.2, rows)
    weights = np.array([[0.6] * width + [0.75] * rows, [0.4] * width + [0.25] * rows])
    means = np.array([[0.0] * width + [*y], [0.8] * width + [*y]])
    variances = np.array([[0.04] * width + [0.04] * rows, [0.09] * width + [0.16] * rows])

    centres, squares, evidences = [], [], []
    for choice in product((0, 1), repeat=width + rows):
        at = (np.array(choice), np.arange(width + rows))
        mean, covariance, evidence = exact_normal(x, y, means[at][:width], variances[at])
        centres.append(mean)
        squares.append(np.diag(covariance) + mean**2)
        evidences.append(evidence + np.log(weights[at]).sum())
    mean = softmax(evidences) @ centres
    sd = np.sqrt(softmax(evidences) @ squares - mean**2)

    found = propagate(x, Mixtures(weights[:, None], means[:, None], variances[:, None], np.zeros(9)))
    assert (np.abs(found.normal.means[0, :width] - mean) < 0.1 * sd).all()
    assert np.sqrt(found.normal.variances[0, :width]) == pytest.approx(sd, rel=0.15)
    # The evidence leaves out a constant that every setting shares.
    constant = rows / 2 * np.log(2 * np.pi)
    assert found.log_evidence[0] - constant == pytest.approx(logsumexp(evidences), abs=0.1)


@pytest.mark.parametrize("observed", [1.0, 0.0, -1.0])
def test_a_sign_gives_the_truncated_normal(observed):
    one = np.ones((1, 1, 2))
    found = propagate(
        np.ones((1, 1)), Mixtures(one, one * [0, observed], one * [1, 0.25], np.array([1.0, 0]))
    )
    centre, sd = 0.8 * observed, np.sqrt(0.2)
    exact = stats.truncnorm(-centre / sd, np.inf, centre, sd)
    assert found.normal.means[0, 0] == pytest.approx(exact.mean(), rel=0.01)
    assert found.normal.variances[0, 0] == pytest.approx(exact.var(), rel=0.01)
