"""A scripted agent, and sites on loopback for it to visit."""

import re
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_server import completion, prompt_of


def tool(name, target="", *lines):
    return {"thought": "", "tool": name, "target": target, "lines": list(lines)}


def act(name, index=0, text="", success=False):
    return {"name": name, "index": index, "text": text, "success": success}


def moves(*actions):
    state = {"evaluation_previous_goal": "", "memory": "", "next_goal": ""}
    return {"current_state": state, "action": list(actions)}


def on(name, label, text=""):
    """An action on the element with this label, whatever number the page gives it."""
    return lambda prompt: moves(act(name, number_of(label, prompt), text))


def number_of(label, prompt):
    return int(re.search(rf"\[(\d+)\] [^\n]*{label}", prompt)[1])


def item_of(prompt):
    return re.search(r'<item number="\d+">(.*?)<', prompt)[1]


def play(model, *replies):
    """Each is a reply, or makes one from the prompt. Gives the prompts as they come."""
    left, prompts = list(replies), []

    def script(request):
        prompts.append(prompt_of(request))
        if not left:
            return 400, {"error": {"message": "the script has ended"}}
        reply = left.pop(0)
        return completion(reply(prompts[-1]) if callable(reply) else reply)

    model.script = script
    return prompts


class Delegated:
    def __init__(self, deskstream, text, *options, **terms):
        self.deskstream = deskstream
        said = deskstream.run("delegate", text, "--no-start", *options).stderr
        self.name = said.split()[2]
        self.folder = deskstream.home / "delegated" / self.name
        self.task, self.log = (self.folder / f"{self.name}.{kind}.md" for kind in ("task", "log"))
        content = self.task.read_text()
        for key, value in terms.items():
            content = re.sub(rf"(?m)^{key}: .*", f"{key}: {value}", content)
        self.task.write_text(content)

    def run(self, **options):
        return self.deskstream.run("delegated", "run", self.name, **options)

    def spawn(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return self.deskstream.spawn("delegated", "run", self.name, **quiet)


class _Site(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.asked.append(f"{self.command} {self.path} {body}".strip())
        time.sleep(self.path.endswith("?slowly"))
        page = self.server.pages.get(self.path.partition("?")[0], "<p>Nothing here")
        self.send_response(302 if page.startswith("http") else 200)
        if page.startswith("http"):
            self.send_header("Location", page)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html>{page}".encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def site(pages=None, certificate=None):
    """A page that is an address redirects there. `asked` has every request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Site) as server:
        server.pages, server.asked = pages or {}, []
        server.url = f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
