"""A preview of a site, for this computer alone."""

import errno
import os
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from socketserver import ThreadingTCPServer
from urllib.parse import quote, urlsplit

from tilewright.errors import NOWHERE, MapError

HOST, USUAL_PORT = "127.0.0.1", 8000
# Not `mimetypes`, which on Windows believes the registry.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".txt": "text/plain"}


class Preview(ThreadingTCPServer):
    """Serves the site's files from memory, so nothing else on the disk can be asked for.

    Each game has an address of its own, and so its own saves.
    """

    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # On Windows it would take a port that is in use.

    def __init__(self, files: Mapping[str, bytes], id: str, port: int) -> None:
        self.home = f"/{quote(id, safe='')}/"
        self.files = {self.home + name: data for name, data in files.items()}
        super().__init__((HOST, port), _Handler)

    @classmethod
    def open(cls, files: Mapping[str, bytes], id: str, port: int | None) -> "Preview":
        """With no port given: the usual one, since saves belong to a port, or else any."""
        try:
            return cls(files, id, USUAL_PORT if port is None else port)
        except OSError as error:
            if port is None and error.errno in (errno.EADDRINUSE, errno.EACCES):
                return cls(files, id, 0)
            cause = f"cannot serve on port {port or USUAL_PORT}: {error.strerror}"
            raise MapError(NOWHERE, cause, "Choose another with --port.") from None

    @property
    def port(self) -> int:
        return self.server_address[1]

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}{self.home}"


class _Handler(BaseHTTPRequestHandler):
    server: Preview

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        name = f"{path}index.html" if path.endswith("/") else path
        # Another site could reach a loopback port under a name of its own (DNS rebinding).
        if self.headers.get("Host", HOST).partition(":")[0] not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == "/":
            self._reply(HTTPStatus.FOUND, {"Location": self.server.home}, b"")
        elif name in self.server.files:
            kind = _TYPES.get(PurePosixPath(name).suffix)
            headers = {"Content-Type": f"{kind}; charset=utf-8" if kind else "application/gzip"}
            self._reply(HTTPStatus.OK, headers, self.server.files[name])
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _reply(self, status: HTTPStatus, headers: dict[str, str], body: bytes) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        try:
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:  # The tab was closed while it loaded.
            self.close_connection = True
