"""A scripted server of the OpenAI chat API, for the real client to call."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def valid_reply(request):
    """Fills each text field with its own name, and gives activity 1 to a new task."""
    if in_prompt := request["messages"][0]["content"].partition("The schema: ")[2]:
        schema = json.loads(in_prompt)
    else:
        schema = request["response_format"]["json_schema"]["schema"]
    given = {
        "assignments": [
            {
                "activity": 1,
                "category_type": "task",
                "category_name": "Named by model",
                "subtask_name": "",
            }
        ],
        "achievements": [f"{request['model']} achievements"],
        "images": [],
        "interaction_mode": "operate",
        "confidence": "high",
    }
    return {name: given.get(name, f"{request['model']} {name}") for name in schema["properties"]}


def completion(content, finish_reason="stop"):
    text = json.dumps(content) if isinstance(content, dict) else content
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": text}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 500, "completion_tokens": 100}}


def prompt_of(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else content[0]["text"]


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.script = lambda request: completion(valid_reply(request))

    def serve(self, deskstream, model="model"):
        deskstream.set(model=model)
        deskstream.env["OPENAI_BASE_URL"] = self.url


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status, body, *more = self.server.script(request)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "retry-after-ms": "1", **dict(*more)}
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def model_server():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
