import contextlib
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

import sayso
from sayso import InputError
from sayso.stats.regression.formula import parse_formula
from sayso.stats.regression.ordinal_likelihood import Group, Likelihood


# The expansions are those of R's terms().
@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("a * b * c", "a b c a:b a:c b:c a:b:c"),
        ("(a + b + c)^2 - a:c", "a b c a:b b:c"),
        ("b:a + a", "a b:a"),
        ("a / b / c", "a a:b a:b:c"),
        ("a:(b + c) + a:b", "a:b a:c"),
        ("1", ""),
        ("`word order` + factor(raw.x)", "word order factor(raw.x)"),
    ],
)
def test_terms_expand_as_in_r(right, terms):
    expanded = parse_formula(f"y ~ {right}").fixed.terms

    assert " ".join(":".join(map(str, term)) for term in expanded) == terms


def test_nested_groups_are_two_random_terms():
    random = parse_formula("y ~ (0 + a || school / pupil)").random

    assert [len(term.group) for term in random] == [1, 2]
    assert not any(term.correlated or term.effects.intercept for term in random)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a + b", "“~”"),
        ("y ~ a +", "ends, but needs a column"),
        ("y ~ a b", "“b” at character 7"),
        ("y ~ (a + b", "“\\)”"),
        ("y ~ a + 1 | item", "brackets around the random term"),
        ("y ~ a * (1 | item)", "can only be added"),
        ("y ~ __import__('os').getcwd()", "cannot call"),
        ("y ~ " + "(" * 50 + "a" + ")" * 50, "fewer brackets"),
        ("y ~ " + "*".join("abcdefghijklmnopqrst"), "more than 256 terms"),
    ],
)
def test_a_faulty_formula_is_explained(formula, message):
    with pytest.raises(InputError, match=message):
        parse_formula(formula)


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*"ab01()+-*:/^|~`2 ", "||", "factor("]), max_size=12))
def test_any_text_parses_or_gets_our_own_error(tokens):
    with contextlib.suppress(InputError):
        assert parse_formula("y ~ " + "".join(tokens)).response == "y"


@pytest.mark.parametrize("link", ["probit", "logit"])
def test_the_gradient_is_that_of_the_likelihood_with_scale_and_crossed_slopes(link):
    rng, n = np.random.default_rng(1), 240
    x = rng.normal(size=(3, n))
    rows = np.array([np.ones(n), x[0]])
    groups = [
        Group(np.arange(n) % 20, rows, np.tri(2, dtype=bool)),
        Group(np.arange(n) // 20, rows, np.tri(2, dtype=bool)),
        Group(np.arange(n) % 7, rows[:1], np.tri(1, dtype=bool)),
    ]
    likelihood = Likelihood(rng.integers(0, 4, n), x[:2], x[1:], groups, link)
    at = rng.normal(0.2, 0.3, likelihood.ends[-1])

    numeric = approx_fprime(at, lambda vector: likelihood(vector)[0], 1e-7)
    assert likelihood(at)[1] == pytest.approx(numeric, abs=2e-3, rel=1e-4)


FACTORS = [f"f{n}" for n in range(16)]


@pytest.mark.parametrize(
    ("right", "scale"),
    [
        (":".join(FACTORS), None),
        ("f0", ":".join(FACTORS)),
        ("*".join(FACTORS), None),
        ("/".join(FACTORS), None),
        (f"({'+'.join(FACTORS)})^9", None),
        ("many:f0:f1:f2", None),
        (f"({':'.join(FACTORS)} | many)", None),
        (f"({'*'.join(FACTORS[:7])} | many:({'*'.join(FACTORS[8:])}))", None),
    ],
)
def test_a_model_too_large_is_refused_before_its_columns_are_made(right, scale):
    rng = np.random.default_rng(0)
    trials = pd.DataFrame({name: rng.choice(["a", "b"], 1000) for name in FACTORS})
    trials["many"] = [f"m{n % 100}" for n in range(1000)]
    trials["response"] = rng.integers(1, 6, 1000)
    sayso.fit(trials, "response ~ f0")  # Its imports are not to be counted.

    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"more than|up to"):
            sayso.fit(trials, f"response ~ {right}", scale=scale)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()
