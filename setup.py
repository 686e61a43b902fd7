import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup

SOURCES = [str(path) for path in Path("native").iterdir()]
GENERATED = Path("build/native/_native.c")
# Cython's scanner spends 150 MB on the letters of other scripts, which no name in native/ has.
CYTHON = """
from Cython.Compiler import Lexicon, Main
Lexicon.unicode_start_ch_any = Lexicon.unicode_continuation_ch_any = "_"
Lexicon.unicode_start_ch_range, Lexicon.unicode_continuation_ch_range = "AZaz", "09"
Main.main(command_line=1)
"""

# Fused multiply-add would make ARM's results differ from x86's.
flags = ["-O3", "-ffp-contract=off", "-fno-math-errno"]
if sysconfig.get_platform().endswith("x86_64"):
    flags += ["-mpopcnt", "-msse4.1"]
# A Pi Zero 2 W has 512 MB. Without debugging data, and collecting its garbage early, gcc makes the
# same code in half the memory.
flags += ["-g0", "--param=ggc-min-expand=15", "--param=ggc-min-heapsize=32768"]


def generate_c() -> None:
    """Run Cython in a process of its own, whose memory is free again before gcc starts."""
    newest = max(Path(source).stat().st_mtime for source in SOURCES)
    if not GENERATED.exists() or GENERATED.stat().st_mtime < newest:
        GENERATED.parent.mkdir(parents=True, exist_ok=True)
        cython = [sys.executable, "-c", CYTHON, "--module-name", "edgeread._native"]
        subprocess.run([*cython, "native/_native.pyx", "-o", GENERATED], check=True)


generate_c()
native = Extension(
    "edgeread._native",
    [str(GENERATED)],
    include_dirs=["native"],
    depends=SOURCES,
    extra_compile_args=flags,
)
setup(ext_modules=[native])
