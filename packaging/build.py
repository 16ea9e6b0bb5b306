"""Build an application folder that needs neither Python nor a network, for the system that this runs on.

It holds its own Python from conda-forge, with the versions in requirements.lock. Needs micromamba on the PATH.

    python packaging/build.py [--archive]
"""

import argparse
import plistlib
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
# Qt needs these on Linux, and many desktops lack one or two.
X_LIBRARIES = ["xcb-util-cursor", "xcb-util-image", "xcb-util-keysyms", "xcb-util-renderutil", "xcb-util-wm"]
# mediapipe asks for the first three and never imports them; the rest are for compiling against torch.
UNUSED = ["jax", "jaxlib", "sentencepiece"], ["torch/include", "torch/test"]
ICON_WRITER = """
import sys
from PIL.ImageQt import fromqimage
from PySide6.QtGui import QImage
fromqimage(QImage(sys.argv[1])).save(sys.argv[2])
"""


def run(*command):
    subprocess.run([str(part) for part in command], check=True)


def install_runtime(runtime):
    packages = ["python=3.11", "pip", *X_LIBRARIES * (sys.platform == "linux")]
    run(
        "micromamba", "create", "--yes", "--quiet", "--always-copy", "--prefix", runtime, "-c", "conda-forge", *packages
    )
    python = runtime / ("python.exe" if sys.platform == "win32" else "bin/python")
    pip, lock = [python, "-I", "-m", "pip", "--quiet"], ROOT / "requirements.lock"
    if sys.platform == "linux":  # the usual torch brings gigabytes of CUDA
        [torch] = [line + "+cpu" for line in lock.read_text().split() if line.startswith("torch==")]
        try:
            run(*pip, "install", "--no-deps", torch)
        except subprocess.CalledProcessError:
            run(*pip, "install", "--no-deps", "--index-url", CPU_TORCH_INDEX, torch)
    run(*pip, "install", "--constraint", lock, f"{ROOT}[usdz]")
    run(*pip, "uninstall", "--yes", *UNUSED[0])
    site = next(runtime.glob("[Ll]ib/**/site-packages"))
    for folder in UNUSED[1]:
        shutil.rmtree(site / folder, ignore_errors=True)
    for record in site.glob("*.dist-info/direct_url.json"):  # they name the builder's folders
        record.unlink()
    return python


def build(out):
    home = out / "Contents/MacOS" if sys.platform == "darwin" else out
    home.mkdir(parents=True)
    python, icon = install_runtime(home / "runtime"), ROOT / "resources/icon.svg"
    for name in ("README.md", "LICENSE", "NOTICE.md", "CHANGELOG.md"):
        shutil.copy(ROOT / name, home)
    shutil.copytree(ROOT / "docs", home / "docs")
    if sys.platform == "win32":
        shutil.copytree(HERE / "windows", home, dirs_exist_ok=True)
        run(python, "-c", ICON_WRITER, icon, home / "facegcn.ico")
        return
    shutil.copy(HERE / "facegcn", home)
    if sys.platform == "darwin":
        (out / "Contents/Resources").mkdir()
        run(python, "-c", ICON_WRITER, icon, out / "Contents/Resources/facegcn.icns")
        shutil.copy(HERE / "macos/facegcn-gui", home)
        about = plistlib.loads((HERE / "macos/Info.plist").read_bytes()) | {"CFBundleShortVersionString": VERSION}
        (out / "Contents/Info.plist").write_bytes(plistlib.dumps(about))
        return
    shutil.copytree(HERE / "linux", home, dirs_exist_ok=True)
    shutil.copy(icon, home / "facegcn.svg")
    (home / "x-libraries").mkdir()  # apart from the runtime's others, which mustn't replace the system's
    for name in ("cursor", "icccm", "image", "keysyms", "render-util", "util"):
        shutil.copy(next((home / "runtime/lib").glob(f"libxcb-{name}.so.?")), home / "x-libraries")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--archive", action="store_true", help="also pack the folder")
    archive = parser.parse_args().archive
    out = ROOT / "dist" / ("FaceGCN Studio.app" if sys.platform == "darwin" else f"facegcn-{VERSION}-{sys.platform}")
    shutil.rmtree(out, ignore_errors=True)
    build(out)
    if archive:
        shutil.make_archive(str(out), "zip" if sys.platform == "win32" else "gztar", out.parent, out.name)
    print(out)


if __name__ == "__main__":
    main()
