#!/bin/sh
# Build the extension with AddressSanitizer and UBSan, run its property tests, then fuzz it for
# FUZZ_SECONDS (default 60). On Debian 12: apt install clang libclang-rt-14-dev
set -eu
python=$(realpath -s "${1:-.venv/bin/python}")
cd "$(dirname "$0")/.."
work=$PWD/build/sanitize
rm -rf "$work/edgeread"
mkdir -p "$work/corpus"
cp -r edge/edgeread "$work"
rm -f "$work"/edgeread/*.so
"$python" -m cython native/_native.pyx --module-name edgeread._native -o "$work/native.c"
# Cython's own vectorcall constructors add zero to a null pointer, which UBSan would stop at.
clang -DCYTHON_VECTORCALL_TPNEW=0 -O1 -g -shared -fPIC -fsanitize=address,undefined,fuzzer-no-link \
    -fno-sanitize-recover=all -Inative -I"$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
    "$work/native.c" -o "$work/edgeread/_native.so"

# Atheris ships libFuzzer and the sanitizers' runtime as one library. Python itself leaks at exit.
runtime=$("$python" -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so
export LD_PRELOAD="$runtime" ASAN_OPTIONS=detect_leaks=0 PYTHONPATH="$work" PYTHONMALLOC=malloc
export ORT_DISABLE_TELEMETRY=1
"$python" -m pytest -q -s --noconftest tests/test_regions.py tests/test_native.py
"$python" tests/fuzz_native.py "$work/corpus" -max_len=2048 -len_control=0 -artifact_prefix="$work/" \
    -max_total_time="${FUZZ_SECONDS:-60}"
