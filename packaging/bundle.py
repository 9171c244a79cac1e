"""Builds the stand-alone program in dist/, and packs it as a .deb or a Windows installer."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from hookscope.bundled import RESOURCES, VERSION

ROOT = RESOURCES.parent
BUILD, DIST, PACKAGING = ROOT / "build", ROOT / "dist", ROOT / "packaging"
ICON = RESOURCES / "icons" / "hookscope.svg"

# PyInstaller copies in every other library. It leaves out those that must match the machine's drivers.
_CONTROL = """\
Package: hookscope
Version: {version}
Architecture: {architecture}
Maintainer: Hookscope
Installed-Size: {kibibytes}
Depends: libc6 (>= {libc}), libegl1, libgl1, libxcb1
Recommends: gnome-keyring | kwalletmanager, fonts-dejavu-core, xkb-data
Section: devel
Priority: optional
Description: desktop inspector for webhook traffic
 It verifies signatures, logs deliveries, and marks repeats and late events.
"""


def draw_icon(name: str, side: int) -> None:
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(side, side))
    BUILD.mkdir(exist_ok=True)
    if not reader.read().save(str(BUILD / name)):
        sys.exit(f"The icon could not be drawn: {reader.errorString()}")


def pack_deb() -> Path:
    tree = BUILD / "deb"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(DIST / "hookscope", tree / "opt/hookscope", symlinks=True)
    for original, place in (
        (PACKAGING / "hookscope.desktop", "usr/share/applications/hookscope.desktop"),
        (ICON, "usr/share/icons/hicolor/scalable/apps/hookscope.svg"),
        (ROOT / "LICENSE", "usr/share/doc/hookscope/copyright"),
    ):
        (tree / place).parent.mkdir(parents=True)
        shutil.copyfile(original, tree / place)
    for folder in ("usr/bin", "DEBIAN"):
        (tree / folder).mkdir()
    (tree / "usr/bin/hookscope").symlink_to("/opt/hookscope/hookscope")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    size = sum(path.lstat().st_size for path in tree.rglob("*")) >> 10
    control = _CONTROL.format(
        version=VERSION, architecture=architecture, kibibytes=size, libc=platform.libc_ver()[1]
    )
    (tree / "DEBIAN/control").write_text(control)
    deb = DIST / f"hookscope_{VERSION}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", tree, deb], check=True)
    return deb


def pack_installer() -> Path:
    subprocess.run(["makensis", "-V2", PACKAGING / "hookscope.nsi"], check=True)
    return DIST / f"hookscope-{VERSION}-setup.exe"


if __name__ == "__main__":
    draw_icon("hookscope.png", 512)
    draw_icon("hookscope.ico", 256)
    places = ["--distpath", str(DIST), "--workpath", str(BUILD / "pyinstaller")]
    spec = str(PACKAGING / "hookscope.spec")
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level", "WARN", *places, spec],
        check=True,
    )
    print(f"Built {DIST / 'hookscope'}")
    packers = {"linux": ("dpkg-deb", pack_deb), "win32": ("makensis", pack_installer)}
    if sys.platform in packers and "--unpacked" not in sys.argv:
        tool, pack = packers[sys.platform]
        print(f"Built {pack()}" if shutil.which(tool) else f"It was not packed: {tool} is missing.")
