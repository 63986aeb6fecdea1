"""Learn a scheme's weights and cuts from known grades, under the ordinal rule.

The chance that a subject reaches grade k is taken as logistic in its support S_k - 1/2. The fit is the mode of that
likelihood under normal priors centred on the starting scheme.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from costgrade.core.arrays import Floats, Ints
from costgrade.grading import quadrature
from costgrade.grading.indicator import Indicator
from costgrade.grading.ordinal import OrdinalParameters
from costgrade.grading.scheme import Scheme

FREEDOM = 0.5
"""The priors' standard deviation, given many subjects: of a log weight, a log grade width or a shift in widths."""
_SLOPE = 8.0  # the logistic's prior slope, at which full support gives odds of 55 to 1
_FARTHEST = 6.0


@dataclass(frozen=True)
class _MovingCuts:
    """One indicator's cuts, from a shift of them all and a log stretch of each grade between them.

    They move on a scale that has no ends, so they keep their order and stay between `low` and `high` on the axis.
    """

    indicator: Indicator
    low: float
    high: float
    free: Floats

    @classmethod
    def of(cls, indicator: Indicator) -> "_MovingCuts | None":
        """None for cuts that must stay: a critical limit, two branches, or a cut on an end."""
        ends = indicator.to_axis(np.array([indicator.start, indicator.end], dtype=float))
        low, high = ends[:: 1 if indicator.rising else -1].tolist()
        cuts = indicator.edges[1:-1]
        if math.isnan(low) and not indicator.log and cuts.min() > 0:
            low = 0.0
        if indicator.critical or indicator.upper or indicator.in_words or low in cuts or high in cuts:
            return None
        free = np.zeros(len(cuts)) if math.isnan(low) else np.log(cuts - low)
        free = free if math.isnan(high) else free - np.log(high - cuts)
        return cls(indicator, low, high, cuts if math.isnan(low) and math.isnan(high) else free)

    def edges(self, change: Floats) -> tuple[Floats, Floats]:
        """The grades' ends on the axis, and their derivatives (edges, changes)."""
        count, gaps = len(self.free), np.diff(self.free)
        width = np.abs(gaps).mean() if gaps.any() else 1.0
        spans = np.tri(count, count - 1, -1)
        spans -= spans.mean(axis=0)
        stretched = gaps * np.exp(change[1:])
        cuts, slope = self._on_axis(self.free.mean() + width * change[0] + spans @ stretched)
        rows = np.column_stack(
            [cuts, slope[:, None] * np.column_stack([np.full(count, width), spans * stretched])]
        )
        first, last = np.zeros((2, 1, count + 1))
        first[0, 0], last[0, 0] = self.indicator.edges[[0, -1]]
        rows = np.concatenate([first, rows, last])
        # An open end borrows the width of the nearest grade, as in `Indicator.edges`.
        stated = np.array([self.indicator.start is not None, *(gaps != 0), self.indicator.end is not None])
        widths = np.diff(rows, axis=0)[stated]
        rows[0] = rows[0] if stated[0] else rows[1] - widths[0]
        rows[-1] = rows[-1] if stated[-1] else rows[-2] + widths[-1]
        return rows[:, 0], rows[:, 1:]

    def _on_axis(self, free: Floats) -> tuple[Floats, Floats]:
        if math.isnan(self.low) and math.isnan(self.high):
            return free, np.ones(len(free))
        grown = np.exp(np.clip(free, -300, 300))
        if math.isnan(self.high):
            return self.low + grown, grown
        if math.isnan(self.low):
            return self.high - 1 / grown, 1 / grown
        span = self.high - self.low
        return self.low + span * grown / (1 + grown), span * grown / (1 + grown) ** 2

    def moved(self, change: Floats) -> Indicator:
        """With each cut rounded to about a hundredth of the narrower grade beside it."""
        bounds = self.indicator.from_axis(self.edges(change)[0])
        cuts = []
        for cut in bounds[1:-1].tolist():
            room = np.abs(bounds - cut)
            cuts.append(round(cut, math.ceil(1.6 - math.log10(room[room > 1e-12 * abs(cut)].min()))))
        return replace(self.indicator, cuts=tuple(cuts))


class Likelihood:
    """For a scheme with its best grade last. `known` is each subject's least and greatest possible grade.

    The parameters are the log slope, a log factor for each node's weight, and then each indicator's changes of cuts.
    """

    def __init__(
        self,
        scheme: Scheme,
        values: Floats,
        known: Ints,
        parameters: OrdinalParameters,
        fixed: Collection[str],
    ) -> None:
        self.scheme, self.blur = scheme, parameters.blur
        self.moving = {
            j: cuts
            for j, each in enumerate(scheme.indicators)
            if scheme.weights[j] > 0 and each.name not in fixed and (cuts := _MovingCuts.of(each))
        }
        self.given = ~np.isnan(values)
        self.positions = np.nan_to_num(scheme.positions(values), nan=1.0)
        self.points = {j: np.nan_to_num(scheme.indicators[j].to_axis(values[:, j])) for j in self.moving}
        self.steps = np.arange(1, len(scheme.grades))
        # +1 where a subject is known to reach a grade, -1 where it is known not to, and 0 where it may.
        self.signs = (known[:, :1] >= self.steps).astype(float) - (known[:, 1:] < self.steps)
        limits = quadrature.share_below(self.positions[..., None] - self.steps - 0.5, *self.blur)
        self.limit = np.where((self.given & scheme.critical)[..., None], limits, 1).min(axis=1)
        self.members = np.zeros((len(scheme.nodes), len(scheme.indicators)))
        for index, node in enumerate(scheme.nodes):
            self.members[index, list(node.members)] = 1
        self.size = 1 + len(scheme.nodes) + len(self.moving) * len(self.steps)

    def _split(self, theta: Floats) -> tuple[Floats, Floats]:
        nodes = len(self.scheme.nodes)
        shares = self.scheme.among_siblings(self.scheme.local_weights * np.exp(theta[1 : 1 + nodes]))
        return shares, theta[1 + nodes :].reshape(len(self.moving), len(self.steps))

    def loss(self, theta: Floats) -> tuple[float, Floats]:
        """The negative log likelihood, and its gradient."""
        scheme, (shares, changes) = self.scheme, self._split(theta)
        positions, pieces = self.positions.copy(), []
        for (j, cuts), change in zip(self.moving.items(), changes, strict=True):
            edges, jacobian = cuts.edges(change)
            sign = 1 if cuts.indicator.rising else -1
            grade = np.searchsorted(sign * edges[1:-1], sign * self.points[j], side="right")
            width = np.diff(edges)[grade]
            width[width == 0] = np.inf
            part = (self.points[j] - edges[grade]) / width
            positions[:, j] = grade + 0.5 + part.clip(0, 1)
            pieces.append((grade, part.clip(0, 1), ((part >= 0) & (part <= 1)) / width, jacobian))
        # A subject's gaps pass their weight to the indicators that it has.
        weights = self.given * scheme.down_paths(shares)[scheme.leaves]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        past_cuts = positions[..., None] - self.steps - 0.5
        reach = quadrature.share_below(past_cuts, *self.blur)
        support = np.einsum("nj,njk->nk", weights, reach)
        slope = _SLOPE * math.exp(theta[0])
        odds = self.signs * slope * (np.minimum(support, self.limit) - 0.5)
        losses = np.logaddexp(0, -odds)
        miss = -np.expm1(-losses)
        by_support = -miss * self.signs * slope * (support <= self.limit)
        by_node = self.members @ np.einsum("nk,nj,njk->j", by_support, weights, reach - support[:, None])
        for children in scheme.families.values():
            by_node[children] -= shares[children] * by_node[children].sum()
        by_position = weights * np.einsum("nk,njk->nj", by_support, quadrature.density(past_cuts, *self.blur))
        gradient = [np.array([-(miss * odds).sum()]), by_node]
        for j, (grade, part, steepness, jacobian) in zip(self.moving, pieces, strict=True):
            pull = -by_position[:, j] * steepness
            by_edge = np.bincount(grade, pull * (1 - part), len(jacobian))
            gradient.append((by_edge + np.bincount(grade + 1, pull * part, len(jacobian))) @ jacobian)
        return float(losses[self.signs != 0].sum()), np.concatenate(gradient)

    def scheme_at(self, theta: Floats) -> Scheme:
        shares, changes = self._split(theta)
        indicators = list(self.scheme.indicators)
        for (j, cuts), change in zip(self.moving.items(), changes, strict=True):
            indicators[j] = cuts.moved(change)
        pairs = zip(self.scheme.nodes, shares, strict=True) if theta[1 : 1 + len(shares)].any() else ()
        weights = {node.key: float(f"{share:.4g}") for node, share in pairs}
        return replace(self.scheme, indicators=tuple(indicators)).with_weights(weights)


def learn(
    scheme: Scheme,
    values: Floats,
    known: Ints,
    parameters: OrdinalParameters,
    freedom: float = FREEDOM,
    fixed: Collection[str] = (),
    reweigh: bool = True,
) -> Scheme:
    """The scheme that best fits the `known` grades (subjects, 2). The cuts of the indicators in `fixed` stay."""
    from scipy.optimize import minimize

    likelihood = Likelihood(scheme.ascending, values, np.sort(scheme.merit(known)), parameters, fixed)
    # A few subjects can be fitted perfectly, so they get less freedom.
    earned = freedom * len(values) / (len(values) + likelihood.size)
    spread = np.append(1.0, np.full(likelihood.size - 1, earned))

    def posterior(scaled: Floats) -> tuple[float, Floats]:
        loss, gradient = likelihood.loss(scaled * spread)
        return loss + float(scaled @ scaled) / 2, gradient * spread + scaled

    bounds = np.column_stack([-_FARTHEST / spread, _FARTHEST / spread])
    bounds[1 : 1 + len(scheme.nodes)] *= reweigh
    settings = {"maxiter": 200, "ftol": 1e-7}
    found = minimize(
        posterior, np.zeros(len(spread)), jac=True, method="L-BFGS-B", bounds=bounds, options=settings
    )
    learnt = likelihood.scheme_at(found.x * spread)
    return learnt.flipped() if scheme.best_first else learnt


def folds_of(values: Floats, count: int, seed: int) -> Ints:
    """Each subject's fold. Subjects with the same values share one, and neither grades nor row order play a part."""
    _, kind = np.unique(np.nan_to_num(values, nan=np.inf), axis=0, return_inverse=True)
    return np.asarray(np.random.default_rng(seed).permutation(kind.max() + 1)[kind.ravel()] % count)
