"""Which rows belong together: copies and identifiers do, and coincidences and categories don't."""

import numpy as np
import pandas as pd
import pytest

from lefa import load_dataset
from lefa.features.holdout import find_links

SPELLINGS = {
    "number": lambda codes: codes * 37 % 1009,
    "float": lambda codes: codes + 1000.0,
    "text": lambda codes: [f"x{code}@example.org" for code in codes],
    "categorical": lambda codes: pd.Categorical(codes),
}


def links_of(X):
    return find_links(X, ["number" if dtype.kind in "if" else "category" for dtype in X.dtypes])


def visits(n_people, n_each, spread, n_columns=4):
    """Each row's person, and measurements that differ by `spread` between her visits."""
    rng = np.random.default_rng(0)
    person = rng.permutation(np.arange(n_people * n_each) // n_each)
    values = rng.normal(size=(n_people, n_columns))[person] + rng.normal(0, spread, (len(person), n_columns))
    return person, pd.DataFrame(values).add_prefix("x")


def are_the_same_groups(units, groups):
    return len(set(zip(units, groups, strict=True))) == len(set(units)) == len(set(groups))


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(
    ("name", "n_people", "n_each", "spread", "n_columns"),
    [
        ("who", 80, 4, 0.3, 4),
        ("who", 150, 2, 0.1, 2),
        ("who", 80, 4, 0, 4),
        ("PatientID", 80, 4, 100, 4),
        ("speaker", 12, 50, 0.3, 4),
    ],
)
def test_an_identifier_is_found(spelling, name, n_people, n_each, spread, n_columns):
    person, X = visits(n_people, n_each, spread, n_columns)
    assert are_the_same_groups(links_of(X.assign(**{name: SPELLINGS[spelling](person)})).units, person)


@pytest.mark.parametrize("spelling", ["number", "text"])
@pytest.mark.parametrize(
    ("name", "n_values", "n_each", "spread"),
    [("code", 80, 4, 100), ("seller_id", 20, 30, 100), ("agent_id", 80, 4, 100), ("model", 12, 50, 0.3)],
)
def test_a_category_that_repeats_is_no_identifier(spelling, name, n_values, n_each, spread):
    value, X = visits(n_values, n_each, spread)
    assert len(set(links_of(X.assign(**{name: SPELLINGS[spelling](value)})).units)) == len(X)


def test_a_measurement_that_goes_with_the_others_is_no_identifier():
    rng = np.random.default_rng(0)
    area = rng.integers(80, size=400)
    X = pd.DataFrame(area[:, None] + rng.normal(0, 3, (400, 4))).assign(area=area)
    assert links_of(X).identifiers == []


def test_a_placeholder_ties_nothing_and_a_second_identifier_does_not_fuse_the_table():
    person, X = visits(80, 4, 0.3)
    X = X.assign(patient_id=np.where(person < 20, -1, person), device_id=np.arange(320) // 4)
    links = links_of(X.drop(columns="device_id"))
    assert len(set(links.units)) == 80 + 60
    assert np.bincount(links_of(X).units).max() == 4


def test_a_chain_of_copies_does_not_fuse_the_groups():
    X = pd.DataFrame({"note": [f"note {(row + 1) // 2}" for row in range(40)]})
    assert are_the_same_groups(find_links(X, ["text"], np.arange(40) // 4).units, np.arange(40) // 4)


def test_rows_that_repeat_by_nature_are_not_copies_until_they_are_copied():
    flares = load_dataset("flare2").X
    assert flares.duplicated().mean() > 0.7 and links_of(flares).n_copies == 0
    distinct = flares.drop_duplicates()
    assert links_of(pd.concat([distinct] * 2)).n_copies > 0.6 * len(distinct)
    assert links_of(load_dataset("penguins").X).n_copies == 0  # two of its rows are blank
