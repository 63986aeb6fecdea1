import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import costgrade
from costgrade.cost.methods.registry import METHODS
from costgrade.sklearn import ESTIMATORS, GramSchmidtRegressor, PlsRegressor, RbfRegressor
from tests.samples import SIZES, programmes, ranges

PAST = programmes(20)
X, Y = PAST[SIZES], PAST["cost"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("form", ["power", "linear"])
@pytest.mark.parametrize("method", METHODS)
def test_scikit_learns_own_checks(method, form):
    results = check_estimator(ESTIMATORS[method](form=form))
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("method", METHODS)
def test_an_estimator_gives_what_fit_gives(method):
    estimator = ESTIMATORS[method]().fit(X, Y)
    found = [estimator.predict(X), *estimator.predict_interval(X, level=0.6).T]
    assert_allclose(found, ranges(costgrade.fit(PAST, method=method).predict(X, 0.6)))


def test_a_pipeline_in_a_grid_search():
    pipeline = make_pipeline(StandardScaler(), PlsRegressor(form="linear"))
    search = GridSearchCV(pipeline, {"plsregressor__components": np.arange(1, 4)}, cv=4).fit(
        np.log(X), np.log(Y)
    )
    peer = GridSearchCV(PLSRegression(), {"n_components": [1, 2, 3]}, cv=4).fit(np.log(X), np.log(Y))
    assert_allclose(search.cv_results_["mean_test_score"], peer.cv_results_["mean_test_score"])


def test_partial_fit_row_by_row_equals_one_fit():
    settings = {"radius": 0.6, "scale": False}
    online = RbfRegressor(**settings).partial_fit(X[:5], Y[:5])
    for row in range(5, 20):
        online.partial_fit(X[row : row + 1], Y[row : row + 1])
    assert_allclose(online.predict(X), RbfRegressor(**settings).fit(X, Y).predict(X))


def test_bad_arguments():
    with pytest.raises(TypeError, match="radius"):
        GramSchmidtRegressor(radius=1)
    with pytest.raises(ValueError, match="above zero"):
        GramSchmidtRegressor().fit(X, -Y)
