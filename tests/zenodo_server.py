"""A stand-in for Zenodo, and for FMA's server, on loopback."""

import hashlib
import io
import json
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote


def zipped(corpus):
    archives = {}
    for part in "foa_dev", "metadata_dev", "video_dev":
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for path in (corpus / part).rglob("*"):
                archive.write(path, path.relative_to(corpus))
        archives[f"{part}.zip"] = buffer.getvalue()
    return archives


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(200, self.server.records["fma"]["fma_small.zip"], sent=0)

    def do_GET(self):
        match unquote(self.path).split("/")[1:]:
            case ["api", "records", number] if int(number) in self.server.records:
                self.describe(self.server.records[int(number)])
            case ["api", "records", number, "files", name, "content"]:
                self.send(name, self.server.records[int(number)])
            case ["fma", name]:
                self.send(name, self.server.records["fma"])
            case _:
                self.answer(404, b"")

    def describe(self, files):
        listed = [
            {"key": name, "size": len(data), "checksum": f"md5:{hashlib.md5(data).hexdigest()}"}
            for name, data in files.items()
        ]
        record = {"files": listed, "metadata": {"license": {"id": "cc-by-4.0"}}}
        self.answer(200, json.dumps(record).encode())

    def send(self, name, files):
        asked = self.headers.get("Range", "bytes=0-")
        fault = self.server.faults.pop(0) if self.server.faults else None
        start = 0 if fault == "ignore range" else int(asked[6:-1])
        self.server.requests.append((name, start))
        data = files[name][start:]
        if fault == "busy":
            self.answer(429, b"", {"Retry-After": "3"})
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
def serving(records):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.records, server.faults, server.requests = records, [], []
        url = f"http://127.0.0.1:{server.server_port}"
        music = hashlib.sha1(records.get("fma", {}).get("fma_small.zip", b"")).hexdigest()
        server.environment = {
            "SELD_ZENODO_URL": url,
            "SELD_FMA_URL": f"{url}/fma/fma_small.zip#sha1={music}",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
