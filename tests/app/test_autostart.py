"""Starting at login. Linux's entry is launched; those of macOS and Windows are only read back."""

import os
import plistlib
import subprocess
import sys
from contextlib import nullcontext, suppress
from pathlib import Path

import psutil
import pytest

from deskstream.app.commands.autostart import MAX_LOG_BYTES, BoundedLog
from deskstream.infra.autostart import APPROVED_KEY, RUN_KEY, LaunchAgent, RunKey, XdgEntry
from deskstream.infra.errors import Problem
from tests.support.cli import Deskstream, eventually

AWKWARD = """my 工作 "log" it's 100%u $HOME `id` \\n &<=;"""


def launch(entry, env):
    subprocess.run(["gio", "launch", entry], env=env, check=True, timeout=20)


def test_the_linux_entry_starts_up_in_the_same_home_with_no_secret(tmp_path):
    deskstream = Deskstream(tmp_path / AWKWARD, clickhouse="http://me:hunter2@127.0.0.1:1")
    deskstream.env |= {"XDG_CONFIG_HOME": str(tmp_path / "config"), "OPENAI_API_KEY": "sk-hunter2"}
    entry = tmp_path / "config/autostart/deskstream.desktop"
    said = deskstream.run("autostart", "on").stderr
    assert f"exec gio launch {entry}" in said
    assert "DESKSTREAM_CLICKHOUSE" in said and "OPENAI_API_KEY" in said
    assert "hunter2" not in said + entry.read_text()
    assert "is on" in deskstream.run("autostart").stdout

    (deskstream.home / "config.yaml").write_text("port: 0\nuser: me\ntimezone: UTC\ntray: false\n")
    log = deskstream.home / "up.log"
    launch(entry, {"PATH": os.environ["PATH"], "HOME": str(tmp_path)})
    try:
        eventually(lambda: log.exists() and "The page is at" in log.read_text(), seconds=40)
    finally:
        for process in psutil.process_iter(["cmdline"]):
            if str(deskstream.home) in (process.info["cmdline"] or ()):
                with suppress(psutil.NoSuchProcess):
                    process.terminate()
                    process.wait(30)
        print(log.read_text())
    assert (deskstream.home / "clickhouse").is_dir()
    assert log.stat().st_mode & 0o777 == 0o600

    deskstream.run("autostart", "off")
    assert not entry.exists()


def test_a_program_in_an_awkward_folder_is_launched(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    program, result = tmp_path / AWKWARD, tmp_path / "result"
    program.write_text('#!/bin/sh\nprintf %s "$1" > "$2"\n')
    program.chmod(0o700)
    entry = XdgEntry()
    entry.turn_on([str(program), AWKWARD, str(result)])
    launch(entry.place, {"PATH": os.environ["PATH"]})
    assert eventually(lambda: result.exists() and result.read_text(), 10, 0.05) == AWKWARD
    with Path(entry.place).open("a") as file:
        file.write("Hidden=true\n")
    assert not entry.is_on()


def test_a_path_that_would_break_the_entry_is_refused(tmp_path):
    deskstream = Deskstream(tmp_path / "two\nlines")
    deskstream.env["XDG_CONFIG_HOME"] = str(tmp_path)
    assert "control character" in deskstream.run("autostart", "on", status=1).stderr
    assert not (tmp_path / "autostart").exists()


def test_the_log_is_bounded_and_keeps_the_latest(tmp_path):
    log = BoundedLog(tmp_path / "up.log")
    for number in range(500):
        print("日志" * 2000, number, file=log)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 2.1 * MAX_LOG_BYTES
    assert (tmp_path / "up.log").read_text().endswith(" 499\n")
    assert BoundedLog(tmp_path / "gone/up.log").write("lost") == 4


def test_the_launch_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    agent, file = LaunchAgent(), tmp_path / "Library/LaunchAgents/deskstream.plist"
    agent.turn_on(["/opt/my python", AWKWARD])
    read = plistlib.loads(file.read_bytes())
    assert read["ProgramArguments"] == ["/opt/my python", AWKWARD]
    assert read["RunAtLoad"] and read["Label"] == file.stem and agent.is_on()
    agent.turn_off()
    assert not file.exists()


class Registry:
    """`winreg`, as its documentation describes it."""

    HKEY_CURRENT_USER, REG_SZ, KEY_SET_VALUE = "HKCU", 1, 2

    def __init__(self):
        self.values = {}

    def OpenKey(self, _root, path, *_):
        return nullcontext(path)

    CreateKey = OpenKey

    def SetValueEx(self, key, name, _, kind, value):
        self.values[key, name] = value, kind

    def QueryValueEx(self, key, name):
        if (key, name) not in self.values:
            raise FileNotFoundError
        return self.values[key, name]

    def DeleteValue(self, key, name):
        self.QueryValueEx(key, name)
        del self.values[key, name]


def test_the_run_key(tmp_path_factory, monkeypatch):
    monkeypatch.setitem(sys.modules, "winreg", registry := Registry())
    entry, folder = RunKey(), tmp_path_factory.mktemp("a b")
    command = [str(folder / "python.exe"), "D:\\李 雷's 100%\\"]
    with pytest.raises(Problem, match=r"pythonw\.exe is missing"):
        entry.turn_on(command)
    (folder / "pythonw.exe").touch()
    with pytest.raises(Problem, match="shorter path"):
        entry.turn_on([*command, "x" * 260])
    assert not entry.is_on()

    entry.turn_on(command)
    line = f'"{folder}/pythonw.exe" "D:\\李 雷\'s 100%\\\\"'
    assert registry.values == {(RUN_KEY, "deskstream"): (line, registry.REG_SZ)}
    registry.values[APPROVED_KEY, "deskstream"] = b"\x03" + bytes(11), 3
    assert not entry.is_on()
    entry.turn_on(command)
    assert entry.is_on()
    entry.turn_off()
    assert not registry.values
