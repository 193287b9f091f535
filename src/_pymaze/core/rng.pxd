# The pseudorandom number generator: SplitMix64 (Steele, Lea and Flood, 2014), with one uint64 of state.
#
# It uses only integer arithmetic, so a seed gives the same sequence on every platform. Hot loops copy the state
# into a local variable, which the compiler can keep in a register.

from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t mix_bits(uint64_t value) noexcept nogil:
    """Return the SplitMix64 finalizer of `value`, a bijective hash."""
    value = (value ^ (value >> 30)) * 0xBF58_476D_1CE4_E5B9ULL
    value = (value ^ (value >> 27)) * 0x94D0_49BB_1331_11EBULL
    return value ^ (value >> 31)


cdef inline uint64_t next_uint64(uint64_t* rng_state) noexcept nogil:
    """Advance `rng_state` and return 64 pseudorandom bits."""
    rng_state[0] += 0x9E37_79B9_7F4A_7C15ULL
    return mix_bits(rng_state[0])


cdef inline Py_ssize_t reduce_range(uint64_t random_bits, Py_ssize_t upper_bound) noexcept nogil:
    """Map the low 32 bits of `random_bits` to [0, upper_bound) by multiplication."""
    return (<uint64_t><uint32_t>random_bits * upper_bound) >> 32


cdef inline Py_ssize_t next_bounded(uint64_t* rng_state, Py_ssize_t upper_bound) noexcept nogil:
    """Advance `rng_state` and return a pseudorandom integer in [0, upper_bound)."""
    return reduce_range(next_uint64(rng_state), upper_bound)
