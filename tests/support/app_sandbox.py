"""Runs one command beside a scripted model, as the first process of a new network namespace.

Standard input has the `command` and the model's `replies`. Standard output gets what the command
printed, and each request that the model was sent.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 18080
"""The namespace is empty, so any port is free."""

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def messages_events(reply, number):
    """Anthropic's stream. A reply is a text, or a tool's name with its arguments."""
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        name = f"mcp__lan-memory__{reply[0]}"
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    stop = {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(reply, number):
    """OpenAI's stream."""
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": reply[0]}
        item |= {"namespace": "mcp__lan_memory", "arguments": json.dumps(reply[1])}
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def serve(replies, requests):
    streams = {"/v1/messages": messages_events, "/v1/responses": responses_events}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if not (stream := streams.get(self.path.partition("?")[0])):
                return self.send_error(404)
            requests.append(json.loads(body))
            events = stream(replies.pop(0) if replies else "Done.", len(requests))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
            return self.wfile.write("".join(lines).encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def bring_up_loopback():
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


if __name__ == "__main__":
    job, requests = json.load(sys.stdin), []
    bring_up_loopback()
    serve(job["replies"], requests)
    done = subprocess.run(
        job["command"], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    printed = {"stdout": done.stdout, "stderr": done.stderr}
    json.dump({"code": done.returncode, "requests": requests} | printed, sys.stdout)
