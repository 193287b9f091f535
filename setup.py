"""Build every Cython module under src/_pymaze.

PYMAZE_CHECKED=1 enables Cython's bounds checks. PYMAZE_SANITIZE=1 enables ASan and UBSan.
PYMAZE_PORTABLE=1 disables the code for specific instruction sets, which is otherwise selected at run time.
"""

import os
import sys
from pathlib import Path

if sys.maxsize < 2**63 - 1:
    sys.exit(
        f"pymaze requires a 64-bit Python, got sys.maxsize={sys.maxsize}: its index arithmetic overflows a "
        "32-bit Py_ssize_t; install a 64-bit Python"
    )

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

ENABLE_BOUNDS_CHECKS = os.environ.get("PYMAZE_CHECKED") == "1"
ENABLE_SANITIZERS = os.environ.get("PYMAZE_SANITIZE") == "1"
FORCE_PORTABLE_CODE = os.environ.get("PYMAZE_PORTABLE") == "1"
BUILD_DIRECTORY = Path("build/checked" if ENABLE_BOUNDS_CHECKS else "build/cython")
# Cython's memoryview support is compiled once, into this module, instead of into every extension.
SHARED_UTILITY_MODULE = "_pymaze._cyutility"
# In a cross-build, sys.maxsize describes the build interpreter, so the compiler checks the target.
INDEX_WIDTH_CHECK = """\
#include <stdint.h>
#if SIZE_MAX < UINT64_MAX
#error "pymaze requires a 64-bit target: its index arithmetic overflows a 32-bit Py_ssize_t"
#endif
"""

link_flags = ["-fsanitize=address,undefined"] if ENABLE_SANITIZERS else []
if sys.platform == "win32":
    compile_flags = ["/O2"]
elif ENABLE_SANITIZERS:
    compile_flags = ["-O1", "-g", "-fno-wrapv", "-fno-sanitize-recover=all", *link_flags]
else:
    # Fused multiply-adds would make floating-point rounding platform-dependent.
    compile_flags = ["-O3", "-g0", "-ffp-contract=off"]


def create_extension(module_name: str, source: str) -> Extension:
    return Extension(
        module_name,
        [source],
        include_dirs=["src", numpy.get_include()],
        define_macros=[
            ("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION"),
            ("PYMAZE_PORTABLE", str(int(FORCE_PORTABLE_CODE))),
        ],
        extra_compile_args=compile_flags,
        extra_link_args=link_flags,
    )


def add_index_width_check(extension: Extension) -> None:
    """Add a C source to `extension` that fails to compile if `size_t` has fewer than 64 bits."""
    source = BUILD_DIRECTORY / "index_width_check.c"
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(INDEX_WIDTH_CHECK)
    extension.sources.append(source.as_posix())


cython_extensions = [
    create_extension(".".join(source.with_suffix("").parts[1:]), source.as_posix())
    for source in sorted(Path("src").rglob("*.pyx"))
]
c_extensions = cythonize(
    [*cython_extensions, create_extension(SHARED_UTILITY_MODULE, "src/_pymaze/_cyutility.c")],
    build_dir=BUILD_DIRECTORY.as_posix(),
    include_path=["src"],
    shared_utility_qualified_name=SHARED_UTILITY_MODULE,
    compiler_directives={
        "language_level": 3,
        "boundscheck": ENABLE_BOUNDS_CHECKS,
        "initializedcheck": ENABLE_BOUNDS_CHECKS,
        "wraparound": False,
        "cdivision": True,
        "auto_pickle": False,
        "freethreading_compatible": True,
    },
)
add_index_width_check(c_extensions[0])

setup(
    packages=find_packages(include=["pymaze", "pymaze.*"]) + find_packages("src"),
    package_dir={"_pymaze": "src/_pymaze"},
    options={"build_ext": {"parallel": os.cpu_count()}},
    package_data={"": ["py.typed", "*.pyi", "*.pyx", "*.pxd", "*.h"]},
    ext_modules=c_extensions,
)
