"""A wheel, installed on its own, does the main job outside the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.cli import Deskstream

ROOT = Path(__file__).parent.parent
FOLDERS = ("app", "agents", "streams", "infra", "schemas")


def test_the_wheel_holds_every_file_and_needs_no_extras(tmp_path):
    source, venv = tmp_path / "source", tmp_path / "venv"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True)
    (wheel,) = source.glob("dist/*.whl")
    files = [file for folder in FOLDERS for file in (source / folder).rglob("*") if file.is_file()]
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name}
    assert packed == {f"deskstream/{file.relative_to(source)}" for file in files}

    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = ["install", "--quiet", "--no-compile", "-c", ROOT / "constraints.txt", wheel]
    subprocess.run([venv / "bin/pip", *install], check=True)
    shutil.rmtree(source)
    installed = Deskstream(tmp_path / "home", command=venv / "bin/deskstream")

    assert "Billing rewrite" in installed.run("demo").stdout
    every_module = (
        "import pkgutil, rapidocr, deskstream\n"
        f"for top in {FOLDERS}:\n"
        "    package = pkgutil.resolve_name(f'deskstream.{top}')\n"
        "    for found in pkgutil.walk_packages(package.__path__, f'deskstream.{top}.'):\n"
        "        '.browser.' in found.name or __import__(found.name)\n"
        "assert not __import__('importlib.util').util.find_spec('playwright')"
    )
    subprocess.run([venv / "bin/python", "-c", every_module], check=True, cwd=tmp_path)
    shutil.rmtree(venv)
