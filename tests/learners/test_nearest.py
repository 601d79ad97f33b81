import numpy as np
import pytest
from scipy import sparse

from lefa.learners.nearest import nearest_rows


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("unit", [1, 0.1, 5000])
@pytest.mark.parametrize(("width", "density"), [(3, 0.5), (400, 0.005)])
def test_ties_go_to_the_earlier_row_and_never_to_the_row_itself(form, unit, width, density):
    whole = (np.random.default_rng(1).random((60, width)) < density).astype(int)
    found, far = nearest_rows(form(whole * float(unit)), form(whole * float(unit)), 5, own=np.arange(60))
    for j, row in enumerate(whole):
        others = sorted(set(range(60)) - {j}, key=lambda i: (((whole[i] - row) ** 2).sum(), i))
        assert found[j].tolist() == others[:5]
        np.testing.assert_allclose(far[j], unit * np.linalg.norm(whole[others[:5]] - row, axis=1))
