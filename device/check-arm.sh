#!/bin/sh
# Cross-build an aarch64 wheel into dist/, then, under emulated Cortex-A53 and A72 with NumPy 1.24,
# run the engine's tests and compare the text of sample scenes with this machine's.
# On Debian 12 with Python 3.11: apt install gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
set -eu
python=$(realpath -s "${1:-.venv/bin/python}")
cd "$(dirname "$0")/.."
export ORT_DISABLE_TELEMETRY=1
work=$PWD/build/arm
root=$work/root

if [ ! -e "$work/ready" ]; then
    mkdir -p "$work/apt/lists/partial" "$work/apt/archives/partial" "$root/proc"
    : > "$work/apt/status"
    arm_apt() {
        apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64 -o Dir::Cache="$work/apt" \
            -o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" "$@"
    }
    arm_apt update
    arm_apt install -y --download-only --no-install-recommends python3.11 libpython3.11-dev libstdc++6
    for deb in "$work"/apt/archives/*.deb; do dpkg-deb -x "$deb" "$root"; done
    "$python" -m pip install --quiet --no-warn-conflicts --target "$work/site" --python-version 3.11 --only-binary=:all: \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
        'numpy==1.24.*' onnxruntime pillow pytest
    touch "$work/ready"
fi

# A copy keeps the cross-built extension away from this machine's own.
rm -rf "$work/source" "$work/wheel" "$work/scenes"
mkdir -p "$work/source" "$work/scenes" dist
tar -c --exclude='*.so' --exclude='*.egg-info' edge native setup.cfg setup.py pyproject.toml \
    README.md LICENSE | tar -x -C "$work/source"
CC=aarch64-linux-gnu-gcc LDSHARED='aarch64-linux-gnu-gcc -shared' LDFLAGS='' \
    CFLAGS="-I$root/usr/include/python3.11 -idirafter $root/usr/include" \
    _PYTHON_HOST_PLATFORM=linux-aarch64 SETUPTOOLS_EXT_SUFFIX=.cpython-311-aarch64-linux-gnu.so \
    "$python" -m pip wheel --quiet --no-deps --no-build-isolation -w dist "$work/source"
"$python" -m zipfile -e dist/edgeread-*-linux_aarch64.whl "$work/wheel"

"$python" -m export.demo "$work/frames"
cp "$work"/frames/0[036]0.jpg "$work"/frames/1[04]0.jpg "$work/scenes"
"$python" -m edgeread read --threads 1 "$work/scenes" > "$work/here.txt"
grep -q Library "$work/here.txt"

for model in a53:0xd03 a72:0xd08; do
    # ONNX Runtime crashes on import unless /proc/cpuinfo describes an ARM core for each real one.
    for core in $(seq 0 $(($(nproc --all) - 1))); do
        printf 'processor\t: %s\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41\n' "$core"
        printf 'CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: %s\nCPU revision\t: 3\n\n' "${model#*:}"
    done > "$root/proc/cpuinfo"
    emulated() {
        PYTHONPATH=$work/wheel:$work/site qemu-aarch64 -L "$root" -cpu "cortex-${model%:*}" \
            "$root/usr/bin/python3.11" "$@"
    }
    emulated -m pytest -q -p no:cacheprovider --noconftest tests/test_regions.py tests/test_native.py
    emulated -m edgeread read --threads 1 "$work/scenes" | diff "$work/here.txt" -
    echo "cortex-${model%:*}: the same text as this machine"
done
