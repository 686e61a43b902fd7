"""The sdist builds a wheel that reads a photo far from the checkout, and writes nothing."""

import shutil
import subprocess
import sys
import zipfile

from scenes import LIBRARY, ROOT

LARGEST_PROCESS = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def test_a_wheel_built_from_the_sdist(photo_file, tmp_path):
    litter = shutil.ignore_patterns(".*", "build", "dist", "*.so", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=litter)
    build = [sys.executable, "-m", "build", source]
    kilobytes = int(subprocess.check_output([sys.executable, "-c", LARGEST_PROCESS, *build]))
    assert kilobytes < 150_000  # setuptools waits beside the compiler with 50 MB
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = wheel.namelist()
    assert {
        "edgeread/py.typed",
        "edgeread/_native.pyi",
        "edgeread/live/adapters/preview/page.js",
    } <= set(names)
    assert all(name.startswith("edgeread") for name in names)

    home = tmp_path / "home"
    home.mkdir()
    program = (
        "import sys, edgeread; print(edgeread.__file__, edgeread.Reader().read(sys.argv[1]).text)"
    )
    environment = {"HOME": str(home), "PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", program, photo_file], cwd=home, env=environment, text=True
    )
    assert printed == f"{tmp_path}/site/edgeread/__init__.py {LIBRARY}\n"
    assert not list(home.iterdir())
