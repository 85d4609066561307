"""What stands between two programs: a real nginx, or a cable that fails."""

import select
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress

from tests.support.programs import require
from tests.support.waiting import until

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    log_format routed "$request_uri $upstream_addr"; access_log access.log routed;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp; proxy_max_temp_file_size 0;
    map $http_upgrade $connection_upgrade { default upgrade; "" close; }
    upstream replicas { %s }
    server {
        listen 127.0.0.1:%d;
        location / {
            proxy_pass http://replicas;
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $connection_upgrade;
        }
    }
}
"""


@contextmanager
def round_robin(folder, port, replica_ports):
    servers = " ".join(f"server 127.0.0.1:{each} max_fails=0;" for each in replica_ports)
    (folder / "nginx.conf").write_text(NGINX % (servers, port))
    command = [require("nginx"), "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as nginx:
        try:
            until((folder / "nginx.pid").exists)
            yield
        finally:
            nginx.terminate()


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        """SOCKS 5, to loopback only."""
        browser = self.request
        with suppress(OSError, ValueError):
            browser.recv(16)
            browser.sendall(b"\x05\x00")
            wanted = browser.recv(300)
            if b"localhost" not in wanted or not self.server.plugged:
                return
            with socket.create_connection(("127.0.0.1", int.from_bytes(wanted[-2:]))) as app:
                browser.sendall(b"\x05\x00\x00\x01" + bytes(6))
                self.carry({browser: app, app: browser})

    def carry(self, other_end):
        while self.server.plugged:
            for end in select.select(list(other_end), [], [], 0.02)[0]:
                if not (data := end.recv(65536)):
                    return
                other_end[end].sendall(data)


class Cable(socketserver.ThreadingTCPServer):
    """The browser's own offline switch leaves open WebSockets alone. This does not."""

    daemon_threads = True
    request_queue_size = 64
    plugged = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Relay)
        self.as_proxy = {
            "server": f"socks5://127.0.0.1:{self.server_address[1]}",
            "bypass": "<-loopback>",
        }
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.plugged = False
        self.shutdown()
        self.server_close()

    @contextmanager
    def unplugged(self):
        self.plugged = False
        yield
        self.plugged = True


class CommitRelay(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.database) as database:
            other_end, begins_a_turn = {self.request: database, database: self.request}, False
            while data := (end := select.select(list(other_end), [], [])[0][0]).recv(65536):
                begins_a_turn |= b"INSERT 0 1" in data and self.server.armed
                if begins_a_turn and end is database and b"COMMIT" in data:
                    self.server.armed = False
                    return
                other_end[end].sendall(data)


class LostCommit(socketserver.ThreadingTCPServer):
    """The way to PostgreSQL. Once armed, it hangs up in place of confirming the next insert."""

    daemon_threads = True
    armed = False

    def __init__(self, database_port):
        super().__init__(("127.0.0.1", 0), CommitRelay)
        self.database, self.port = ("127.0.0.1", database_port), self.server_address[1]
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
