"""Run-based component labeling, compared with SciPy."""

import numpy as np
import pytest
from scipy import ndimage

from pymaze._io.image.components import Components


@pytest.mark.parametrize("shape", [(1, 40), (40, 1), (23, 31)])
@pytest.mark.parametrize("density", [0.2, 0.6, 1.0])
def test_components_match_scipy(shape, density):
    mask = np.random.default_rng(0).random(shape) < density
    expected_labels = ndimage.label(mask)[0]
    expected_boxes = [
        [rows.start, rows.stop - 1, cols.start, cols.stop - 1] for rows, cols in ndimage.find_objects(expected_labels)
    ]
    components = Components.from_mask(mask)
    assert np.array_equal(components.get_labels(np.argwhere(mask)), expected_labels[mask] - 1)
    assert np.array_equal(components.compute_areas(), np.bincount(expected_labels[mask] - 1))
    assert components.compute_bounding_boxes().tolist() == expected_boxes


def test_empty_mask_has_no_components():
    assert len(Components.from_mask(np.zeros((3, 3), bool)).compute_areas()) == 0
