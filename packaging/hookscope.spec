# PyInstaller's recipe for Linux, macOS and Windows. packaging/bundle.py draws the icon and then runs it.
import sys

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from hookscope.bundled import RESOURCES, VERSION

ROOT = RESOURCES.parent
ICON = None if sys.platform == "linux" else str(ROOT / "build" / "hookscope.png")

analysis = Analysis(
    [str(ROOT / "packaging" / "entry.py")],
    pathex=[str(ROOT / "app")],
    datas=[
        (str(RESOURCES), "hookscope/_resources"),
        (str(ROOT / "docs"), "hookscope/_manual/docs"),
        (str(ROOT / "README.md"), "hookscope/_manual"),
        *collect_data_files("hookscope"),
        *copy_metadata("httpx2"),  # The MCP SDK imports it, and it reads its own version.
    ],
    # Hookscope and anyio load modules by name, which the analysis cannot follow.
    hiddenimports=[*collect_submodules("hookscope"), *collect_submodules("anyio", lambda name: "pytest" not in name and "trio" not in name)],
    excludes=["tkinter", "setuptools", "pip", "pygments", "rich", "pytest", "mypy", "PIL", "numpy", "pandas", "PySide6.QtNetwork"],
)
# The window draws without OpenGL, and this fallback for it is a seventh of the Windows bundle.
analysis.binaries = [each for each in analysis.binaries if not each[0].endswith("opengl32sw.dll")]
modules = PYZ(analysis.pure)


def program(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON)


programs = [program("hookscope", console=sys.platform != "darwin")]
if sys.platform == "win32":  # There a program either always has a console, or never.
    programs.append(program("hookscope-window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="hookscope")

if sys.platform == "darwin":
    BUNDLE(folder, name="Hookscope.app", icon=ICON, bundle_identifier="hookscope", version=VERSION, info_plist={"CFBundleLocalizations": ["en", "es"]})
