# Compiler intrinsics, each with an MSVC equivalent or a portable fallback.

from libc.stdint cimport uint64_t


cdef extern from * nogil:
    """
    #include <stdint.h>
    #if defined(_MSC_VER) && !defined(__clang__)
    #include <intrin.h>
    static __inline int pymaze_find_lowest_bit(uint64_t x) { unsigned long i; _BitScanForward64(&i, x); return i; }
    static __inline int pymaze_find_highest_bit(uint64_t x) { unsigned long i; _BitScanReverse64(&i, x); return i; }
    #define pymaze_prefetch(address) ((void)0)
    #else
    #define pymaze_find_lowest_bit(x) __builtin_ctzll(x)
    #define pymaze_find_highest_bit(x) (63 - __builtin_clzll(x))
    #define pymaze_prefetch(address) __builtin_prefetch(address)
    #endif
    #if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32) && !PYMAZE_PORTABLE
    #include <immintrin.h>
    #define PYMAZE_HAS_X86_INTRINSICS 1
    #define pymaze_supports_avx2() __builtin_cpu_supports("avx2")
    #else
    #define PYMAZE_HAS_X86_INTRINSICS 0
    #define pymaze_supports_avx2() 0
    #endif
    #if PYMAZE_HAS_X86_INTRINSICS && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
    #pragma GCC diagnostic ignored "-Wattributes"  /* Cython declares a local variable with the return type */
    #define pymaze_multiversioned_int __attribute__((target_clones("arch=x86-64-v3", "default"), flatten)) int
    #else
    #define pymaze_multiversioned_int int
    #endif
    """
    # A function with this return type is also compiled for AVX2 and BMI2, with every call in it inlined. The loader
    # selects the version that the CPU supports.
    ctypedef int multiversioned_int "pymaze_multiversioned_int"
    bint supports_avx2 "pymaze_supports_avx2"()
    # The index of a set bit. Both are undefined for `word == 0`.
    int find_lowest_bit "pymaze_find_lowest_bit"(uint64_t word)
    int find_highest_bit "pymaze_find_highest_bit"(uint64_t word)
    void prefetch "pymaze_prefetch"(const void* address)


cdef inline int count_bits(uint64_t word) noexcept nogil:
    # Compilers reduce this to one instruction where the target has it.
    word -= (word >> 1) & 0x5555_5555_5555_5555ULL
    word = (word & 0x3333_3333_3333_3333ULL) + ((word >> 2) & 0x3333_3333_3333_3333ULL)
    return <int>((((word + (word >> 4)) & 0x0F0F_0F0F_0F0F_0F0FULL) * 0x0101_0101_0101_0101ULL) >> 56)


cdef inline Py_ssize_t select_branchless(bint condition, Py_ssize_t if_true, Py_ssize_t if_false) noexcept nogil:
    """Return `if_true if condition else if_false` without a branch. `condition` must be 0 or 1."""
    return if_false ^ ((if_true ^ if_false) & -<Py_ssize_t>condition)
