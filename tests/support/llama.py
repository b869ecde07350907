"""A real llama-server with a small model. What it needs is fetched once, into the user's cache."""

import http.client
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock
from huggingface_hub import hf_hub_download

from deskstream.infra.ports import LOOPBACK, free_port
from tests.support import conda, to_gguf
from tests.support.cli import eventually, stop

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT_TOKENS = 8192
BUILD = 9222


@contextmanager
def llama_server():
    """Gives the base URL. The server takes any key and any model name."""
    program = conda.program("llama-server", f"llama.cpp={BUILD}=cpu*")
    cache = platformdirs.user_cache_path("deskstream", ensure_exists=True)
    with FileLock(cache / "llama.lock"):
        weights = _converted_model(cache)
    port = free_port()
    command = [program, "--model", weights, "--alias", MODEL, "--ctx-size", CONTEXT_TOKENS]
    command += [
        "--host",
        LOOPBACK,
        "--port",
        port,
        "--parallel",
        1,
        "--threads",
        1,
    ]  # two would spin
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "llama-server.log"
        with log.open("w") as file:
            process = subprocess.Popen([*map(str, command)], stdout=file, stderr=file)
        try:
            eventually(lambda: _is_healthy(port) or process.poll() is not None, seconds=120)
            assert process.poll() is None, f"llama-server did not start:\n{log.read_text()}"
            yield f"http://{LOOPBACK}:{port}/v1"
        finally:
            stop(process)


def _is_healthy(port):
    """The port opens before the model is loaded."""
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=5)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except OSError:
            return False


def _converted_model(cache):
    weights = cache / f"{Path(MODEL).name}-{to_gguf.QUANTISED.name}.gguf"
    if not weights.exists():
        with tempfile.TemporaryDirectory(dir=cache) as name:
            checkpoint = Path(name)
            for file in to_gguf.FILES:
                hf_hub_download(MODEL, file, local_dir=checkpoint)
            to_gguf.convert(checkpoint, checkpoint / weights.name)
            (checkpoint / weights.name).replace(weights)
    return weights
