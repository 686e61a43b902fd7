import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Fused multiply-add would make ARM's results differ from x86's.
flags = ["-O3", "-ffp-contract=off", "-fno-math-errno"]
if sysconfig.get_platform().endswith("x86_64"):
    flags += ["-mpopcnt", "-msse4.1"]

native = Extension(
    "edgeread._native",
    ["native/_native.pyx"],
    include_dirs=["native"],
    depends=[str(path) for path in Path("native").iterdir()],
    extra_compile_args=flags,
)
setup(ext_modules=cythonize(native, build_dir="build"))
