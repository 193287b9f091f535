# A priority queue of two unordered lists, split at a threshold, as in the near-far algorithm (Davidson et al., 2014).
#
# A phase raises the threshold, then pops the whole near list repeatedly until it stays empty. The increment adapts so
# that a phase pops a constant fraction of the entries that its partition of the far list reads. That gives amortized
# O(1) time per entry, without unpredictable branches. Entries leave only approximately in order, so a search must
# reopen a node whose cost decreases.

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from _pymaze.core.buffer cimport Buffer, reserve_buffer

cdef enum:
    # A phase aims to pop a few entries, a fraction of the far list, and a bounded fraction of all earlier pops.
    MIN_POP_COUNT = 4
    FAR_ENTRIES_PER_POP = 4
    EARLIER_POPS_PER_POP = 8
    MAX_EXTRA_POP_COUNT = 64
    # Ratios of the increment to its minimum.
    INITIAL_INCREMENT_RATIO = 2
    MAX_INCREMENT_RATIO = 1 << 14


cdef struct QueueEntry:
    int64_t priority
    Py_ssize_t node


cdef struct NearFarQueue:
    Buffer* near  # the QueueEntry items with a priority of at most `threshold`
    Buffer* far  # the others
    Py_ssize_t near_count, far_count  # their lengths
    int64_t threshold  # may be lowered during a phase
    int64_t increment, min_increment  # of the threshold over the lowest priority, at the start of a phase
    Py_ssize_t pop_count, target_pop_count  # in this phase
    Py_ssize_t total_pop_count  # in the earlier phases


cdef inline NearFarQueue create_queue(Buffer* near, Buffer* far, int64_t min_increment) noexcept nogil:
    """Return an empty queue for priorities that are not negative."""
    return NearFarQueue(
        near=near, far=far, near_count=0, far_count=0, threshold=-1, increment=INITIAL_INCREMENT_RATIO * min_increment,
        min_increment=min_increment, pop_count=0, target_pop_count=0, total_pop_count=0,
    )


cdef inline int reserve_entries(NearFarQueue* queue, Py_ssize_t extra_count) except -1 nogil:
    reserve_buffer(queue.near, queue.near_count + extra_count + 1, sizeof(QueueEntry))
    return reserve_buffer(queue.far, queue.far_count + extra_count + 1, sizeof(QueueEntry))


cdef inline void push_entry(NearFarQueue* queue, QueueEntry entry) noexcept nogil:
    """Add `entry`, for which `reserve_entries` has provided capacity."""
    cdef bint is_near = entry.priority <= queue.threshold
    (<QueueEntry*>queue.near.data)[queue.near_count] = (<QueueEntry*>queue.far.data)[queue.far_count] = entry
    queue.near_count += is_near
    queue.far_count += not is_near


cdef inline int begin_phase(NearFarQueue* queue, int64_t max_priority) except -1 nogil:
    """Raise the threshold, to at most `max_priority`. Return whether any entry is within it."""
    cdef Py_ssize_t i, entry_count = queue.far_count
    cdef int64_t min_priority = max_priority + 1
    reserve_buffer(queue.near, entry_count + 1, sizeof(QueueEntry))
    cdef const QueueEntry* entries = <QueueEntry*>queue.far.data
    for i in range(entry_count):
        min_priority = min(min_priority, entries[i].priority)
    if queue.pop_count < queue.target_pop_count:
        queue.increment = min(queue.increment + queue.increment // 2, MAX_INCREMENT_RATIO * queue.min_increment)
    elif has_excess_pops(queue):
        queue.increment = max(queue.increment // 2, queue.min_increment)
    queue.total_pop_count += queue.pop_count
    queue.target_pop_count = MIN_POP_COUNT + entry_count // FAR_ENTRIES_PER_POP
    queue.target_pop_count += min(queue.total_pop_count // EARLIER_POPS_PER_POP, <Py_ssize_t>MAX_EXTRA_POP_COUNT)
    queue.threshold = min(min_priority + queue.increment, max_priority)
    queue.pop_count = queue.far_count = 0
    cdef NearFarQueue local_queue = queue[0]  # stays in registers
    for i in range(entry_count):
        push_entry(&local_queue, entries[i])
    queue.near_count, queue.far_count = local_queue.near_count, local_queue.far_count
    return queue.near_count > 0


cdef inline bint has_excess_pops(const NearFarQueue* queue) noexcept nogil:
    return queue.pop_count > 2 * queue.target_pop_count


cdef inline Py_ssize_t pop_near_entries(NearFarQueue* queue, Buffer* output) except -1 nogil:
    """Swap the near list into `output` and return its length, or 0 at the end of the phase."""
    cdef Py_ssize_t entry_count = queue.near_count
    queue.near_count = 0
    if entry_count and has_excess_pops(queue) and queue.increment > queue.min_increment:  # the threshold is too high
        reserve_entries(queue, entry_count)
        memcpy(<QueueEntry*>queue.far.data + queue.far_count, queue.near.data, entry_count * sizeof(QueueEntry))
        queue.far_count += entry_count
        return 0
    output[0], queue.near[0] = queue.near[0], output[0]
    queue.pop_count += entry_count
    return entry_count
