"""Sets up a Windows Python under Wine, in .wine/, with the pinned packages. As a script, it runs that Python.

Wine comes from the system, Python and Node.js from conda-forge, and the packages from their Windows wheels.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".wine"
PREFIX = HOME / "prefix"
DRIVE = PREFIX / "drive_c"
SYSTEM = DRIVE / "windows" / "system32"
FONTS = Path("/usr/share/fonts/truetype/dejavu")

PYTHON_VERSION = "3.11"
MARKERS = {
    "os_name": "nt",
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "python_version": PYTHON_VERSION,
    "python_full_version": f"{PYTHON_VERSION}.0",
}
TOOLS = {"wine": "Debian's wine", "ld": "Debian's binutils", "micromamba": "conda-forge's micromamba"}


def environment() -> dict[str, str]:
    """The environment in which `wine` uses this checkout's own Windows."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")} | {
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": os.environ.get("WINEDEBUG", "-all"),
        # Or Wine offers to download .NET and a browser, and adds to the desktop's menus.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        "WINEPATH": r"C:\node",
    }


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def windows_python(requirements: str) -> list[str]:
    """Returns the command for a Python with those packages and this checkout. Run it in `environment()`."""
    for tool, source in TOOLS.items():
        if not shutil.which(tool):
            sys.exit(f"This needs {tool}, which is not on the PATH. It is in {source}.")
    _create_prefix()
    folder = DRIVE / Path(requirements).stem.replace("requirements", "python")
    pins = list(_pins(ROOT / "packaging" / requirements))
    stamp, wanted = folder / "installed", "\n".join([str(ROOT), PYTHON_VERSION, *pins])
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Setting up {folder.relative_to(ROOT)} ...", file=sys.stderr)
        _install_conda_package(f"python={PYTHON_VERSION}", folder)
        _install_wheels(pins, folder / "Lib" / "site-packages")
        stamp.write_text(wanted)
    return ["wine", rf"C:\{folder.name}\python.exe"]


def _create_prefix() -> None:
    stamp = PREFIX / "created"
    if stamp.exists():
        return
    print(f"Setting up {PREFIX.relative_to(ROOT)} ...", file=sys.stderr)
    HOME.mkdir(exist_ok=True)
    _call("wine", "winecfg", "-v", "win10")
    _install_conda_package("nodejs=22", DRIVE / "node")
    _add_system_libraries()
    for font in FONTS.glob("*.ttf"):  # With no display, Qt finds only the fonts in this folder.
        shutil.copy(font, DRIVE / "windows" / "Fonts")
    # Given a colour profile, Qt calls a function that Wine 8 lacks, and then finds no screen.
    (SYSTEM / "spool/drivers/color/srgb color space profile.icm").unlink(missing_ok=True)
    stamp.touch()


def _add_system_libraries() -> None:
    """Adds two libraries that Wine 8 lacks. They go where Windows has them, so that no bundle takes them."""
    # Qt links to ICU.
    _install_conda_package("icu=78", HOME / "icu")
    for library in ("icuuc.dll", "icudt78.dll"):
        shutil.copy(HOME / "icu" / "Library" / "bin" / library, SYSTEM)
    # Rust, and so cryptography, gets random bytes from ProcessPrng. RtlGenRandom takes the same arguments.
    exports = HOME / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    _call("ld", "-m", "i386pep", "--shared", "--entry", "0", exports, "-o", SYSTEM / "bcryptprimitives.dll")


def _install_conda_package(package: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    _call(
        *("micromamba", "create", "--yes", "--quiet", "--root-prefix", HOME / "conda", "--prefix", folder),
        *("--platform", "win-64", "--override-channels", "--channel", "conda-forge", package),
    )
    # micromamba lays out pure Python packages, such as pip, for the host. Wine would take `lib` for `Lib`.
    shutil.rmtree(folder / "lib", ignore_errors=True)


def _pins(requirements: Path) -> Iterator[str]:
    """Yields the pins that apply on Windows. pip would evaluate their markers for the host."""
    for line in requirements.read_text().splitlines():
        if line.startswith("-r "):
            yield from _pins(requirements.with_name(line.removeprefix("-r ")))
        elif line and not line.startswith("#"):
            pin = Requirement(line)
            if not pin.marker or pin.marker.evaluate(MARKERS):
                yield f"{pin.name}{pin.specifier}"


def _install_wheels(pins: list[str], target: Path) -> None:
    _call(
        *(sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"),
        *("--platform", "win_amd64", "--python-version", PYTHON_VERSION, "--only-binary", ":all:"),
        *("--no-compile", "--root-user-action", "ignore", "--target", str(target), *pins),
    )
    (target / "hookscope.pth").write_text(windows_path(ROOT / "app"))


def _call(*command: str | Path) -> None:
    if status := subprocess.call(command, env=environment(), stdin=DEVNULL, stdout=sys.stderr):
        sys.exit(status)


def main(*arguments: str) -> None:
    """Runs the tests' Python. Its output is relayed, since under Wine it cannot write to a file."""
    command = [*windows_python("requirements-dev.txt"), *arguments]
    with subprocess.Popen(command, 0, env=environment(), stdin=DEVNULL, stdout=PIPE, stderr=STDOUT) as python:
        assert python.stdout is not None
        while output := python.stdout.read(1 << 16):
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
    sys.exit(python.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
