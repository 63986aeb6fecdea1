"""How far a new programme's cost may lie from its estimate: the squared scale of a Student t."""

import numpy as np
from msgspec import field

from costgrade.core.arrays import Floats, Matrix, Vector, as_matrix
from costgrade.cost.terms import NonNegative, Positive, Stored


class Spread(Stored, frozen=True, tag="distance"):
    """base + |root (z - centre)|² + (drift · (z - centre))², on the predictor's own scale.

    For an equation, root' root is the covariance of its slopes. `drift`, if there is any, allows for the
    equation itself failing far from the centre, and so is no part of any slope's range.
    """

    df: Positive
    base: NonNegative
    centre: Vector
    root: Matrix
    drift: Vector = field(default_factory=list)

    @property
    def components(self) -> Matrix:
        """Every row of weights whose product with z - centre is squared and added to the base."""
        return [*self.root, self.drift] if self.drift else self.root

    def variance(self, z: Floats) -> Floats:
        away = (z - np.array(self.centre)) @ as_matrix(self.components, z.shape[1]).T
        return np.asarray(self.base + (away**2).sum(axis=1))


class Tails(Stored, frozen=True):
    """What far-out past programmes add to the Student t: at each of its `deviates`, a shift on its own scale.

    Shifts are interpolated between the deviates and held beyond them. They never fall, and are 0 at the median.
    """

    deviates: Vector
    shifts: Vector

    def __post_init__(self) -> None:
        rising = (np.diff(self.deviates) > 0).all() and (np.diff(self.shifts) >= 0).all()
        if not (rising and len(self.deviates) == len(self.shifts) > 0):
            raise ValueError("the tails are out of order")

    def shift(self, deviate: Floats | float) -> Floats:
        return np.asarray(np.interp(deviate, self.deviates, self.shifts))

    def shift_within(self, offset: Floats, scale: Floats) -> Floats:
        """The part of each row's `offset` from its centre that is shift, the rest being a deviate × `scale`."""
        knots = scale[:, None] * np.array(self.deviates) + np.array(self.shifts)
        steps = np.diff(self.shifts)
        passed = (offset[:, None] - knots[:, :-1])[:, steps > 0] / np.diff(knots)[:, steps > 0]
        return np.asarray(self.shifts[0] + passed.clip(0, 1) @ steps[steps > 0])


class ProportionalSpread(Stored, frozen=True, tag="proportional"):
    """base × cost² + |root gradient|², on the scale of cost.

    root' root is the covariance of the coefficients, and the gradient is that of cost with respect to them.
    """

    df: Positive
    base: NonNegative
    root: Matrix

    def variance(self, cost: Floats, gradient: Floats) -> Floats:
        away = gradient @ as_matrix(self.root, gradient.shape[1]).T
        return np.asarray(self.base * cost**2 + (away**2).sum(axis=1))
