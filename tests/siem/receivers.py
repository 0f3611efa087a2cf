"""Loopback servers for picket to deliver to, and certificates for them."""
import collections
import http.server
import json
import select
import socket
import ssl
import subprocess
import threading
import time

from conftest import json_lines

Request = collections.namedtuple("Request", "path headers records size time")


def make_certificates(folder):
    """Writes {ca,server,client,stranger}.{pem,key}. The CA signed the server's and the client's."""
    def make(name, *options):
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
                        "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem", *options],
                       cwd=folder, check=True, capture_output=True)
    make("ca")
    make("stranger")
    for name in "server", "client":
        make(name, "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1",
             "-addext", "basicConstraints=CA:FALSE")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        body = self.rfile.read(size)
        if len(body) < size:
            return
        request = Request(self.path, self.headers, self.server.decode(body), size, time.monotonic())
        self.server.requests.append(request)
        status, answer, *headers = self.server.answer(request)
        if status == 200:
            self.server.taken += request.records
        payload = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(payload)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def do_CONNECT(self):
        """Acts as a proxy, to loopback only."""
        self.server.requests.append(self.path)
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", int(self.path.split(":")[1]))) as far:
            self.send_response(200)
            self.end_headers()
            while True:
                source = select.select([self.connection, far], [], [])[0][0]
                if not (piece := source.recv(65536)):
                    return
                (far if source is self.connection else self.connection).sendall(piece)

    def log_message(self, *_):
        pass


class Receiver(http.server.ThreadingHTTPServer):
    """`answer(request)` gives the status, a body (bytes, or else sent as JSON) and any (name, value) headers."""

    def __init__(self, answer=lambda request: (200, {}), port=0, certificates=None, mutual=True):
        super().__init__(("127.0.0.1", port), Handler)
        self.answer = answer
        self.requests = []
        self.taken = []
        self.url = f"http{'s' if certificates else ''}://127.0.0.1:{self.server_port}"
        if certificates:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificates / "ca.pem")
            context.load_cert_chain(certificates / "server.pem", certificates / "server.key")
            context.verify_mode = ssl.CERT_REQUIRED if mutual else ssl.CERT_NONE
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def decode(self, body):
        return json_lines(body.decode())

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
