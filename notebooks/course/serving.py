"""The playground, served from a notebook's kernel.

Jupyter shows local HTML in a sandbox, which blocks the page's downloads and storage. Under an address of its own the
page has both, and still cannot reach Jupyter.
"""

import socket
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import urlencode

from .lessons import Explanation, shipped

HOST = "127.0.0.1"
PORT = 28_517
"""The browser keeps a student's work by address, so the port must be the same on every day."""


def playground(lesson: str, port: int = PORT) -> Explanation:
    """A link to a lesson of the playground, or to a part of one. It works for as long as this kernel runs."""
    if type(port) is not int or not 1024 <= port <= 65_535:
        raise ValueError("`port` must be a whole number from 1024 to 65535")
    try:
        _serve(port)
    except OSError as error:
        return Explanation(
            f"The playground cannot be served on port {port}: {error.strerror}. Open `playground.html` from your file "
            f"manager, or add `port={port % 65_535 + 1}` to this call."
        )
    return Explanation(
        f"**[Open the playground](http://{HOST}:{port}/#{urlencode({'view': 'lessons', 'lesson': lesson})})**\n\n"
        "If it does not open, run this cell again. If Jupyter runs on another computer, download `playground.html` "
        "and open that."
    )


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def server_bind(self) -> None:
        # All open notebooks share the port, so the page lasts until the last one is shut down.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if sys.platform != "win32":
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        super().server_bind()

    def handle_error(self, *_: object) -> None:
        """A browser may hang up early. That must not print into whichever cell is running."""


@cache
def _serve(port: int) -> None:
    """Serves that one page and no other file, to this computer alone."""
    page = shipped("playground.html", "docs/playground.html").read_bytes()

    class Page(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path.partition("?")[0] != "/":
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_: object) -> None:
            pass

    threading.Thread(target=_Server((HOST, port), Page).serve_forever, daemon=True).start()
