"""One bucket of S3, on loopback: as much as putting, getting, listing and deleting need."""

import threading
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


class FakeS3:
    def __init__(self):
        self.objects = objects = {}

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def handle_any(self):
                url = urlsplit(self.path)
                _, bucket, key = (unquote(url.path) + "/").split("/", 2)
                key, sent = (
                    key.strip("/"),
                    self.rfile.read(int(self.headers["Content-Length"] or 0)),
                )
                status, body = 200, b""
                if bucket != "lab" or "Credential=dummy/" not in self.headers["Authorization"]:
                    status, body = 403, b"<Error><Code>AccessDenied</Code></Error>"
                elif not key:
                    prefix = parse_qs(url.query)["prefix"][0]
                    keys = (
                        f"<Contents><Key>{k}</Key></Contents>"
                        for k in objects
                        if k.startswith(prefix)
                    )
                    body = f"<ListBucketResult>{''.join(keys)}</ListBucketResult>".encode()
                elif self.command == "PUT":
                    objects[key] = sent
                elif self.command == "DELETE":
                    objects.pop(key, None)
                elif key in objects:
                    body = objects[key]
                else:
                    status = 404
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.send_header("Last-Modified", formatdate(usegmt=True))
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

            do_GET = do_HEAD = do_PUT = do_DELETE = handle_any

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.settings = {
            "SAYSO_STORAGE_URL": "s3://lab/sayso",
            "SAYSO_S3_ENDPOINT_URL": f"http://127.0.0.1:{self._server.server_port}",
            "SAYSO_S3_ACCESS_KEY": "dummy",
            "SAYSO_S3_SECRET_KEY": "dummy",
            "no_proxy": "127.0.0.1",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
