import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from lefa import MajorityClassifier


def test_matches_scikit_learns_dummy():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(50, 2)), rng.integers(0, [2, 3, 5], size=(50, 3))
    ours, theirs = MajorityClassifier().fit(X, Y), DummyClassifier(strategy="prior").fit(X, Y)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    for mine, expected in zip(ours.predict_proba(X), theirs.predict_proba(X), strict=True):
        np.testing.assert_allclose(mine, expected)


def test_missing_is_never_the_majority_and_a_tie_goes_to_the_first_class():
    Y = pd.DataFrame({"a": [None, None, None, None, "x", "y", "y"], "b": [*"qqqppp", None]})
    model = MajorityClassifier().fit(np.arange(7.0)[:, None], Y)
    assert model.predict([[0.0]]).iloc[0].tolist() == ["y", "p"]
    np.testing.assert_allclose(model.priors_, [[1 / 3, 2 / 3], [0.5, 0.5]])
