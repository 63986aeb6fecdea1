import doctest
import inspect

import numpy as np
import pytest
from scipy import integrate, stats

from costgrade.core.errors import CostgradeError
from costgrade.grading import clouds, quadrature
from costgrade.grading.clouds import WORDS, Cloud


def test_the_module_example_runs():
    example = doctest.DocTestParser().get_doctest(clouds.__doc__, {}, "clouds", None, 0)
    assert doctest.DocTestRunner().run(example)[:2] == (0, 3)


def test_backward_recovers_what_forward_drew():
    drops = clouds.forward(Cloud(10, 2, 0.5), 400_000)
    found, notices = clouds.backward(drops.values)
    assert (found.ex, found.en, found.he) == pytest.approx((10, 2, 0.5), abs=0.03)
    assert not notices
    assert drops.certainty.mean() == pytest.approx(2**-0.5, abs=0.002)


def test_a_sample_too_even_to_show_hyper_entropy():
    found, notices = clouds.backward([0, 0, 0, 2, 2, 2])
    assert found == Cloud(1, np.sqrt(np.pi / 2), 0)
    assert [notice.code for notice in notices] == ["no-hyper-entropy"]


def test_an_interval_has_half_certainty_at_its_ends():
    assert clouds.mean_certainty(clouds.from_interval(60, 75, he=0), [60, 75]) == pytest.approx(0.5, abs=1e-4)
    assert clouds.from_interval(90, 60, divisor=6) == Cloud(75, 5, 0.5)


def test_weighted_and_average_clouds():
    pair = [Cloud(0, 1, 0), Cloud(4, 5, 1)]
    assert clouds.weighted(pair, [3, 1]) == Cloud(1, 2, 0.25)
    assert clouds.average(pair) == Cloud(2, 3, 0.5)


@pytest.mark.parametrize("value", [50, 57, 71, 90])
def test_quadrature_agrees_with_drops_and_with_adaptive_integration(value):
    cloud = Cloud(50, 10, 1)
    drops = clouds.certainty_drops(cloud, value, 200_000)
    exact = integrate.quad(
        lambda s: np.exp(-((value - 50) ** 2) / (2 * s * s)) * stats.norm.pdf(s, 10, 1), 1, 19, epsabs=1e-14
    )[0]
    assert clouds.mean_certainty(cloud, value) == pytest.approx(exact, abs=1e-13)
    assert drops.mean() == pytest.approx(exact, abs=4 * drops.std() / np.sqrt(len(drops)) + 1e-13)


def test_share_below_counts_drops_and_can_be_inverted():
    offsets = np.array([-0.9, -0.2, 0.0, 0.4, 1.3])
    shares = quadrature.share_below(offsets, 0.42, 0.042)
    drawn = clouds.forward(Cloud(0, 0.42, 0.042), 400_000).values
    assert shares == pytest.approx((drawn[:, None] < offsets).mean(axis=0), abs=0.003)
    assert quadrature.offset_below(shares, 0.42, 0.042) == pytest.approx(offsets, abs=1e-11)


@pytest.mark.parametrize("other", [*WORDS.values(), Cloud(0.52, 0.1, 0.01), Cloud(0.5, 0.2, 0.02)])
def test_the_closed_form_distance_agrees_with_paired_drops(other):
    paired = clouds.drop_distance(WORDS["medium"], other, 100_000)
    assert clouds.distance(WORDS["medium"], other) == pytest.approx(paired, abs=0.001)
    assert clouds.similarity(WORDS["medium"], other, scale=2) == pytest.approx(1 - paired / 2, abs=0.001)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Cloud(0, -1, 0),
        lambda: Cloud(np.nan, 1, 0),
        lambda: clouds.backward([1]),
        lambda: clouds.average([]),
        lambda: clouds.weighted([WORDS["low"]], [-1]),
        lambda: clouds.mean_certainty(Cloud(0, 1, 0.5), 0),
    ],
)
def test_nonsense_is_refused(call):
    with pytest.raises(CostgradeError):
        call()


@pytest.mark.parametrize(
    "function",
    [
        each
        for each in vars(clouds).values()
        if inspect.isfunction(each) and each.__module__ == clouds.__name__
    ],
)
def test_a_public_function_documents_its_parameters_and_has_an_example_that_runs(function):
    assert [
        name for name in inspect.signature(function).parameters if f" {name}: " not in function.__doc__
    ] == []
    example = doctest.DocTestParser().get_doctest(
        function.__doc__, {"clouds": clouds}, function.__name__, None, 0
    )
    failed, tried = doctest.DocTestRunner().run(example)
    assert (failed, bool(tried)) == (0, True)
