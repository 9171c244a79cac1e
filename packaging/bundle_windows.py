"""Builds the Windows bundle and its installer on Linux: PyInstaller runs under Wine, and NSIS natively."""

import shutil
import subprocess
import sys

import wine
from bundle import PACKAGING, pack_installer

if __name__ == "__main__":
    if not shutil.which("makensis"):
        sys.exit("This needs makensis, which is not on the PATH. It is in Debian's nsis.")
    *launcher, python = wine.windows_python("requirements-bundle.txt")
    # PyInstaller looks on the PATH for the libraries that conda's Python links to, such as SQLite.
    libraries = {"WINEPATH": python.replace("python.exe", r"Library\bin")}
    command = [*launcher, python, wine.windows_path(PACKAGING / "bundle.py"), "--unpacked"]
    if status := subprocess.call(command, env=wine.environment() | libraries):
        sys.exit(status)
    print(f"Built {pack_installer()}")
