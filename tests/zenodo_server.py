"""A stand-in for Zenodo on loopback."""

import hashlib
import io
import json
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


def zipped(corpus):
    archives = {}
    for part in "foa_dev", "metadata_dev", "video_dev":
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for path in (corpus / part).rglob("*"):
                archive.write(path, path.relative_to(corpus))
        archives[f"{part}.zip"] = buffer.getvalue()
    return archives


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        files = self.server.files
        if not self.path.endswith("/content"):
            listed = [
                {"key": name, "size": len(data), "checksum": f"md5:{hashlib.md5(data).hexdigest()}"}
                for name, data in files.items()
            ]
            self.answer(200, json.dumps({"files": listed}).encode())
            return
        name, asked = self.path.split("/")[-2], self.headers.get("Range", "bytes=0-")
        fault = self.server.faults.pop(0) if self.server.faults else None
        start = 0 if fault == "ignore range" else int(asked[6:-1])
        self.server.requests.append((name, start))
        data = files[name][start:]
        if fault == "busy":
            self.answer(429, b"", {"Retry-After": "7"})
        else:
            data = bytes(len(data)) if fault == "corrupt" else data
            self.answer(
                206 if start else 200, data, sent=len(data) // 2 if fault == "drop" else None
            )

    def answer(self, status, data, headers=None, sent=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[:sent])

    def log_message(self, *_):
        pass


@contextmanager
def serving(files):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = files, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
