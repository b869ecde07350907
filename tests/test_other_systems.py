"""What can be checked of macOS and Windows from Linux."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from deskstream.infra import files

ROOT = Path(__file__).parent.parent
ONLY_THERE = {
    "x86_64-pc-windows-msvc": {"pystray"},
    "aarch64-apple-darwin": {"pystray", "pyobjc-framework-quartz", "chdb-core", "faust-streaming"},
}
ONLY_THERE["x86_64-apple-darwin"] = ONLY_THERE["aarch64-apple-darwin"]
AS_ON_WINDOWS = (
    "import sys; sys.modules.update(dict.fromkeys(['chdb', 'faust', 'jeepney', 'Xlib']));"
    "from deskstream.app.cli import main; main()"
)


@pytest.mark.parametrize("python", ["3.11", "3.12"])
@pytest.mark.parametrize("platform", ONLY_THERE)
def test_the_install_resolves_to_wheels(platform, python):
    options = f"--python-platform {platform} --python-version {python} --only-binary :all:"
    resolve = f"-m uv pip compile pyproject.toml -c constraints.txt --no-annotate {options}"
    done = subprocess.run(
        [sys.executable, *resolve.split(), "--no-python-downloads", "--python", sys.executable],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    names = {line.partition("==")[0] for line in done.stdout.splitlines()}
    marked = {"jeepney", "python-xlib"}.union(*ONLY_THERE.values())
    assert names & marked == ONLY_THERE[platform]


@pytest.mark.parametrize("command", ["up", "report", "demo"])
def test_with_no_embedded_store_one_line_says_what_to_do(deskstream, command):
    deskstream.command = sys.executable
    (line,) = deskstream.run("-c", AS_ON_WINDOWS, command, status=1).stderr.splitlines()
    assert "deskstream join" in line and "DESKSTREAM_CLICKHOUSE" in line


def test_with_no_faust_one_line_says_what_to_do(deskstream):
    deskstream.command = sys.executable
    deskstream.set(kafka="127.0.0.1:1")
    program = AS_ON_WINDOWS.replace("'chdb', ", "")
    (line,) = deskstream.run("-c", program, "worker", status=1).stderr.splitlines()
    assert "needs Faust" in line and "deskstream join" in line


def test_a_file_that_windows_holds_open_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 3, Path.replace

    def busy(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", busy)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    files.replace_durably(tmp_path / "state", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]
