# Disjoint sets in an int32 array with one element per node. There are two union policies, with near-constant
# amortized time per operation.

from libc.stdint cimport int32_t

from _pymaze.core.intrinsics cimport select_branchless


# Union by size. An element holds its parent or, at a root, minus the size of the set.

cdef inline Py_ssize_t get_parent(const int32_t* sets, Py_ssize_t node) noexcept nogil:
    """Return the parent of `node`, or `node` if it is a root."""
    return select_branchless(sets[node] < 0, node, sets[node])


cdef inline Py_ssize_t find_root_uncompressed(const int32_t* sets, Py_ssize_t node) noexcept nogil:
    while sets[node] >= 0:
        node = sets[node]
    return node


cdef inline Py_ssize_t find_root(int32_t* sets, Py_ssize_t node) noexcept nogil:
    # Nearly every root is within three steps, and taking all three is faster than a branch on each.
    cdef Py_ssize_t root = find_root_uncompressed(sets, get_parent(sets, get_parent(sets, get_parent(sets, node))))
    sets[node] = select_branchless(node == root, sets[node], root)
    return root


cdef inline bint union_roots(int32_t* sets, Py_ssize_t root_a, Py_ssize_t root_b) noexcept nogil:
    """Merge the sets of two roots, and return whether they were distinct."""
    cdef Py_ssize_t larger = select_branchless(sets[root_a] < sets[root_b], root_a, root_b)
    cdef Py_ssize_t smaller = root_a ^ root_b ^ larger
    cdef int32_t negated_size = sets[larger] + (sets[smaller] & -(root_a != root_b))
    sets[smaller] = larger
    sets[larger] = negated_size
    return root_a != root_b


cdef inline bint union_sets(int32_t* sets, Py_ssize_t node_a, Py_ssize_t node_b) noexcept nogil:
    """Merge the sets of two nodes, and return whether they were distinct."""
    return union_roots(sets, find_root(sets, node_a), find_root(sets, node_b))


# Union by lowest index. An element holds its parent, which is never higher; a root is its own parent.

cdef inline int32_t find_lowest_root(int32_t* parents, int32_t node) noexcept nogil:
    """Return the lowest node in the set of `node`, with path halving."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


cdef inline int32_t union_lowest_roots(int32_t* parents, int32_t root_a, int32_t root_b) noexcept nogil:
    """Merge the sets of two roots, and return the root of the union."""
    parents[max(root_a, root_b)] = min(root_a, root_b)
    return min(root_a, root_b)


cdef inline void flatten_lowest_roots(int32_t* parents, Py_ssize_t node_count) noexcept nogil:
    """Replace the parent of every node with its root."""
    cdef Py_ssize_t node
    for node in range(node_count):
        parents[node] = parents[parents[node]]
