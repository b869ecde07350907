"""An environment for Quix Streams, whose pins conflict with ours. It is made once, and cached."""

import subprocess
import sys
from importlib.metadata import version

import platformdirs
from filelock import FileLock
from uv import find_uv_bin

QUIX = "3.28.1"


def quix_python():
    cache = platformdirs.user_cache_path("deskstream", ensure_exists=True)
    folder = cache / f"quixstreams-{QUIX}-{sys.implementation.cache_tag}"
    python, complete, uv = folder / "bin/python", folder / "complete", find_uv_bin()
    wanted = f"quixstreams=={QUIX}", f"msgspec=={version('msgspec')}"
    with FileLock(f"{folder}.lock"):
        if not (complete.exists() and python.exists()):
            for command in (
                ("venv", "--clear", "--python", sys.executable, folder),
                ("pip", "install", "--compile-bytecode", "--python", python, *wanted),
            ):
                subprocess.run([uv, "--quiet", *command], check=True)
            complete.touch()
    return python
