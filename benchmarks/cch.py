"""The routingkit-cch peer: a customizable contraction hierarchy of the graph of open tiles."""

import time

import numpy as np
lazy import routingkit_cch

from benchmarks.cases import BenchmarkMap, Query
from benchmarks.checks import iter_moves
from benchmarks.inputs import Grid

# routingkit-cch requires integer weights. 1393 / 985 differs from the square root of 2 by less than 4e-7.
CARDINAL_WEIGHT, DIAGONAL_WEIGHT = 985, 1393


class ContractionHierarchy:
    """The index of a map with integer costs.

    Attributes:
        setup_seconds: The time of ordering, contraction and customization. It excludes building the arc lists.
    """

    def __init__(self, benchmark_map: BenchmarkMap):
        open_mask = benchmark_map.walls == 0
        self._node_points = np.argwhere(open_mask)
        self._node_indices = np.cumsum(open_mask).reshape(open_mask.shape) - 1
        tails, heads, weights = [], [], []
        for source, target, step_length, allowed_mask in iter_moves(benchmark_map):
            step_weight = CARDINAL_WEIGHT if step_length == 1 else DIAGONAL_WEIGHT
            tails += self._node_indices[source][allowed_mask].tolist()
            heads += self._node_indices[target][allowed_mask].tolist()
            weights += (benchmark_map.cost[target][allowed_mask] * step_weight).tolist()
        rows, cols = self._node_points.T.astype(float).tolist()

        start_time = time.perf_counter()
        order = routingkit_cch.compute_order_inertial(len(rows), tails, heads, rows, cols)
        self._hierarchy = routingkit_cch.CCH(order, tails, heads, filter_always_inf_arcs=False)
        self._metric = routingkit_cch.CCHMetric(self._hierarchy, weights)
        self._query = routingkit_cch.CCHQuery(self._metric)  # reused, because it allocates arrays of all nodes
        self.setup_seconds = time.perf_counter() - start_time

    def get_endpoint_nodes(self, query: Query) -> tuple[int, int]:
        return int(self._node_indices[query.start]), int(self._node_indices[query.goal])

    def find_node_path(self, start_node: int, goal_node: int) -> list[int]:
        return self._query.run(start_node, goal_node).node_path

    def get_points(self, node_path: list[int]) -> Grid:
        return self._node_points[node_path]
