"""The one path from a dataset to a model. Validation takes the same path in every fold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import asdict

from costgrade.core.arrays import Floats, Ints
from costgrade.core.dataset import Dataset, Rows
from costgrade.core.errors import CannotFitError
from costgrade.core.model import Model
from costgrade.core.terms import LOGS_COST, Term, term_values
from costgrade.methods.design import Design, make_design
from costgrade.methods.extent import allow_for_unseen_levels, domain_of, pattern_of, singling_out
from costgrade.methods.method import Fit, Problem
from costgrade.methods.ranges import held_out_errors, spread_from_errors
from costgrade.methods.recipe import Recipe


@dataclass(frozen=True)
class Fitted:
    """A fit beside the data that made it. Ranges cost more than estimates, so `model` is made on demand."""

    recipe: Recipe
    design: Design
    fit: Fit

    @property
    def used(self) -> Ints:
        return np.arange(len(self.design.terms)) if self.fit.used is None else self.fit.used

    @property
    def terms(self) -> list[Term]:
        return [self.design.terms[column] for column in self.used]

    @property
    def x(self) -> Floats:
        return self.design.x[:, self.used]

    def points(self, rows: Rows) -> Floats:
        with np.errstate(over="ignore"):
            output = self.fit.predictor(term_values(self.terms, rows))
            return np.exp(output) if self.recipe.form in LOGS_COST else output

    @cached_property
    def model(self) -> Model:
        dataset, recipe = self.design.dataset, self.recipe
        model = Model(
            method=recipe.method.name,
            form=recipe.form,
            settings={**asdict(recipe.parameters), **self.fit.chosen},
            cost_name=dataset.cost_name,
            money=dataset.money,
            programmes=len(dataset),
            excluded=list(dataset.excluded),
            terms=self.terms,
            predictor=self.fit.predictor,
            spread=self.fit.spread or spread_from_errors(held_out_errors(self.design, recipe), self.x),
            domain=domain_of(dataset),
            pattern=pattern_of(self.design),
            singled_out=singling_out(self.terms, self.x),
            mean_factor=self.fit.mean_factor,
        )
        return allow_for_unseen_levels(model, self.x)


def fit_dataset(dataset: Dataset, recipe: Recipe) -> Fitted:
    method = recipe.method
    if method.most_rows and len(dataset) > method.most_rows:
        raise CannotFitError(
            "too-many-rows",
            f"{method.name} takes at most {method.most_rows:,} past programmes; there are {len(dataset):,}.",
            "Use bayes, ridge or ols.",
        )
    design = make_design(dataset, recipe.form)
    problem = Problem(
        design.x,
        design.y,
        design.terms,
        design.size_like,
        dataset.rows.names,
        recipe.form,
        recipe.beliefs(design.terms),
        recipe.seed,
    )
    return Fitted(recipe, design, method.fit(problem, recipe.parameters))
