"""Set up a virtual environment from pinned versions, then run a task in it.

python3 packaging/dev.py run [ARGS]           start Hookscope
python3 packaging/dev.py test [ARGS]          run the tests on every core; needs no display
python3 packaging/dev.py test-windows [ARGS]  run them on a Windows Python, under Wine
python3 packaging/dev.py check                ruff, mypy and the layer rules
python3 packaging/dev.py bench [ARGS]         run the benchmark
python3 packaging/dev.py translate            add new sentences to the catalogues, and drop unused ones
python3 packaging/dev.py providers            write the manual's table of providers from their profiles
python3 packaging/dev.py bundle               build the stand-alone program, and on Linux a .deb, in dist/
python3 packaging/dev.py bundle-windows       build the Windows program and its installer, under Wine
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")

REQUIREMENTS = {"run": "requirements.txt", "bundle": "requirements-bundle.txt"}
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}


def call(*command: str | Path) -> None:
    """Set-up talks on stderr, so that the output of `run log --json` can be piped."""
    if status := subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(status)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_qt_libraries() -> None:
    if sys.platform != "linux":
        return
    missing = {library: package for library, package in QT_LIBRARIES.items() if not loads(library)}
    if not missing:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"Qt needs these libraries. Install the packages that hold them: {' '.join(missing)}")
    install = ["apt-get", "install", "-y", *missing.values()]
    if os.geteuid() != 0:
        sys.exit(f"Qt needs system libraries. Run:\n\n    sudo apt-get update && sudo {' '.join(install)}\n")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    call("apt-get", "update")
    call(*install)


def install_packages(requirements: str) -> None:
    inputs = [ROOT / "pyproject.toml", *sorted(ROOT.glob("packaging/requirements*.txt"))]
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in inputs) + bytes(ROOT)).hexdigest()
    stamp = VENV / f"{requirements}.installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up .venv ...", file=sys.stderr)
    if not shutil.which("pip", path=BIN):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = (BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    call(*pip, "--requirement", ROOT / "packaging" / requirements)
    call(*pip, "--no-deps", "--no-build-isolation", "--editable", ROOT)
    call(BIN / "python", "-m", "compileall", "-q", ROOT / "app")  # As pip would for a wheel.
    stamp.write_text(wanted)


def install_node_packages() -> None:
    """Installs what the tests' handlers need. Where that fails, their tests are skipped and say why."""
    npm = shutil.which("npm")
    for manifest in sorted(ROOT.glob("tests/handlers/*/package.json")):
        stamp = manifest.parent / "node_modules" / ".installed"
        if not npm or (stamp.exists() and stamp.read_bytes() == manifest.read_bytes()):
            continue
        print(f"Installing the packages of {manifest.relative_to(ROOT)} ...", file=sys.stderr)
        install = [npm, "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        if subprocess.call(install, cwd=manifest.parent, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0:
            stamp.write_bytes(manifest.read_bytes())


def main(task: str = "", *arguments: str) -> None:
    pytest = ["pytest", "--numprocesses=auto", "--dist=worksteal", *arguments]
    tasks = {
        "run": [["hookscope", *arguments]],
        "test": [pytest],
        "test-windows": [["python", "packaging/wine.py", "-m", *pytest]],
        "bench": [["python", "-m", "tests.benchmark", *arguments]],
        "translate": [["python", "packaging/messages.py"]],
        "providers": [["python", "packaging/providers_table.py"]],
        "bundle": [["python", "packaging/bundle.py"]],
        "bundle-windows": [["python", "packaging/bundle_windows.py"]],
        "check": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    }
    if task not in tasks:
        sys.exit(__doc__)
    install_qt_libraries()
    install_packages(REQUIREMENTS.get(task, "requirements-dev.txt"))
    if task in ("test", "test-windows"):
        install_node_packages()
        os.environ["PYTHONUTF8"] = "1"  # The tests' files are UTF-8, which is not the default on Windows.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every worker and child would compile anew.
    if task != "run":
        os.chdir(ROOT)
    for program, *rest in tasks[task]:
        command = [str(BIN / program), *rest]
        if task == "run" and os.name == "posix":
            os.execv(command[0], command)  # Signals then reach Hookscope itself.
        if status := subprocess.call(command):
            sys.exit(status)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Hookscope needs Python 3.11 or later.")
    main(*sys.argv[1:])
