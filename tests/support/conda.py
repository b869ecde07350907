"""Programs that the tests fetch from conda-forge, unless they are on the path."""

import shutil
import subprocess
import tempfile

import platformdirs
from filelock import FileLock


def program(name, package):
    """`package` is pinned, as in `name=version`."""
    if found := shutil.which(name):
        return found
    cache = platformdirs.user_cache_path("deskstream", ensure_exists=True)
    prefix = cache / "-".join(package.split("=")[:2])
    complete = prefix / "complete"  # a conda prefix cannot be built elsewhere and moved in
    with FileLock(f"{prefix}.lock"):
        if not complete.exists():
            if not shutil.which("micromamba"):
                raise RuntimeError(
                    f"the tests need {name}: put it on PATH, or install micromamba,"
                    " with which it is fetched from conda-forge"
                )
            shutil.rmtree(prefix, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=cache) as downloads:
                command = ["micromamba", "create", "--yes", "--root-prefix", downloads]
                command += ["--prefix", prefix, "--override-channels", "--channel", "conda-forge"]
                done = subprocess.run([*command, package], capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"micromamba could not install {package}:\n{done.stderr}")
            complete.touch()
    return next(path for path in prefix.rglob(name) if path.is_file())
