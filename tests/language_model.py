"""A stand-in for an OpenAI-compatible server. It codes by key words, and can fail as real servers do."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CUES = {
    "aim": "Ziel",
    "necessity": "milderes Mittel",
    "facts": "Klägerin|Behörde",
    "merits": "Grundrecht|Ziel|Mittel",
}


def by_cues(lines, schema):
    answer = {}
    for number, asked in schema["properties"].items():
        names = (asked.get("items") or asked["anyOf"][0])["enum"]
        found = [name for name in names if re.search(CUES.get(name, "^$"), lines[int(number)])]
        answer[number] = found if "items" in asked else next(iter(found), None)
    return answer


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send(self, status, body, missing=0, **headers):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data) + missing, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def complete(self, content, tokens, ending="stop", **more):
        choice = {"message": {"role": "assistant", "content": content}, "finish_reason": ending}
        self.send(
            200, {"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 10}}, **more
        )

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.keys.add(self.headers["Authorization"])
            server.times.append(time.monotonic())
            fault = server.faults.pop(0) if server.faults else None
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        time.sleep(server.pause)
        with server.lock:
            server.busy -= 1
        self.answer(body, fault)

    def answer(self, body, fault):
        server, text = self.server, body["messages"][-1]["content"]
        tokens = sum(len(message["content"]) for message in body["messages"]) // 4
        if server.poison and server.poison in text:
            fault = 500
        if tokens > server.context:
            fault = server.overlong
        lines = {int(number): line for number, line in re.findall(r"^\[(\d+)\] (.*)$", text, re.MULTILINE)}
        schema = body["response_format"]["json_schema"]["schema"]
        content = json.dumps(server.code(lines, schema))
        match fault:
            case None:
                self.complete(content, tokens)
            case 429:
                self.send(429, {"error": {"message": "Slow down"}}, Retry_After=1)
            case 307:
                self.send(307, {}, Location=f"{server.url}/elsewhere")
            case int():
                self.send(fault, {"error": {"message": f"No, {self.headers['Authorization']}"}})
            case "timeout":
                time.sleep(1.5)
            case "dropped":
                self.connection.close()
            case "half a reply":
                self.complete(content, tokens, missing=20)
            case "cut off":
                self.complete(content[:-3], tokens, "length")
            case "prose":
                self.complete("Gern! Hier sind die Kategorien.", tokens)
            case "llama.cpp 400" | "llama.cpp 500":
                self.send(
                    int(fault[-3:]), {"error": {"type": "exceed_context_size_error", "message": "Too long"}}
                )
            case "LM Studio":
                self.complete("", 0)
            case "Ollama" | "Ollama, halving":
                blind = json.dumps(server.code(dict.fromkeys(lines, "?"), schema))
                self.complete(blind, server.context if fault == "Ollama" else server.context // 2 + 2)


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.lock = f"http://127.0.0.1:{self.server_port}/v1", threading.Lock()
        self.code, self.faults, self.poison, self.pause = by_cues, [], "", 0
        self.context, self.overlong = 10**9, None
        self.requests, self.keys, self.times, self.busy, self.busiest = [], set(), [], 0, 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # a connection that it dropped on purpose
