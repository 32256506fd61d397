"""A scripted chat endpoint on loopback."""

import json
import re
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from types import SimpleNamespace


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {}, {"model": "served-1", "system_fingerprint": "fp7", "choices": [choice]}


def echo(body):
    return completion(f"About {body['messages'][-1]['content']}, number {body.get('seed')}")


def judging(answer):
    """Make the script of a simulated judge, from a function of a document and a criterion."""

    def script(body):
        if len(body["messages"]) == 1:  # The trial.
            return echo(body)
        instructions, document = (each["content"] for each in body["messages"])
        key, names = re.fullmatch(r'\{"(\w+)": \{(.*)}}', instructions.splitlines()[-1]).groups()
        names = json.loads(f"{{{names.replace('ANSWER', '0')}}}")
        verdict = {name: answer(json.loads(document), name) for name in names}
        return completion(json.dumps({key: verdict}))

    return script


@contextmanager
def chat_endpoint():
    """Set its `script` to a function from a request's body to a status, headers and body."""
    state = SimpleNamespace(script=echo, requests=[], busy=0, busiest=0, over=Event())
    lock = Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen = SimpleNamespace(
                path=self.path, headers=self.headers, body=body, at=time.monotonic()
            )
            with lock:
                state.requests.append(seen)
                state.busy += 1
                state.busiest = max(state.busiest, state.busy)
            status, headers, reply = state.script(body)
            with lock:
                state.busy -= 1
            data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield state
        finally:
            state.over.set()  # A script that stays silent waits for this.
            server.shutdown()
