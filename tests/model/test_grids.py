import numpy as np
import pytest

import tilewright as tw
from tests.draw.maps import GRIDS
from tilewright.draw.walks import anchor_walk

ALL = GRIDS | {
    "isometric, odd": tw.IsometricGrid(15, 9, 3),
    "staggered, odd": tw.StaggeredGrid(15, 9),
    "hexagonal, odd": tw.StaggeredGrid(15, 10, "x", "even", 4),
}
each_grid = pytest.mark.parametrize("grid", ALL.values(), ids=ALL)


@each_grid
def test_a_point_lies_inside_the_outline_of_its_cell(grid):
    for point in np.random.default_rng(0).uniform(-200, 200, (200, 2)):
        corners = np.array(grid.outline(*grid.cell_at(*point)))
        (ex, ey), (px, py) = (np.roll(corners, -1, axis=0) - corners).T, (point - corners).T
        assert (ex * py - ey * px >= 0).all()


@each_grid
def test_the_drawing_order_visits_each_cell_once_at_its_anchor(grid):
    order = grid._drawing_order()
    walks, visited = (order, anchor_walk(order, grid.anchor)), []
    for line, place in np.argwhere(np.ones((20, 20))) - 10:
        cell, anchor = (
            tuple(start[line % 2] + np.multiply(advance, line // 2) + np.multiply(step, place))
            for start, step, advance in walks
        )
        assert grid.anchor(*cell) == anchor
        visited.append(cell)
    assert len(set(visited)) == len(visited)
    assert {(x, y) for x in range(-3, 4) for y in range(-3, 4)} <= set(visited)


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
@pytest.mark.parametrize("cells", [(0, 0, 3, 4), (-3, 5, 2, 2), (1, 1, 1, 1)], ids=str)
def test_bounds_are_the_box_round_the_cells(grid, cells):
    x, y, w, h = cells
    corners = np.concatenate([grid.outline(x + i, y + j) for i, j in np.ndindex(w, h)])
    assert grid.bounds(tw.Rect(*cells)).edges == (*corners.min(axis=0), *corners.max(axis=0))


@pytest.mark.parametrize(
    ("grid", "anchors"),
    [
        (tw.IsometricGrid(18, 13, 4), [(27, 14), (36, 20), (27, 27)]),
        (tw.IsometricGrid(9, 10, 5), [(18, 10), (23, 15), (18, 20)]),
    ],
)
def test_odd_diamonds_round_as_in_tileds_export(grid, anchors):
    assert [grid.anchor(*cell) for cell in [(0, 0), (1, 0), (1, 1)]] == anchors
