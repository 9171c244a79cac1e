"""The least that a durable relay does in Python: commit one row, answer, and pass the bytes on.

It parses no HTTP, verifies nothing, keeps no index and records no outcome, so it bounds Hookscope's rate.
"""

import socket
import sqlite3
import sys
import threading
from queue import SimpleQueue


def pass_on(requests, port):
    with socket.create_connection(("127.0.0.1", port)) as handler:
        handler.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            handler.sendall(requests.get())
            handler.recv(4096)


def serve(path, port, handler_port):
    log, requests = sqlite3.connect(path, isolation_level=None), SimpleQueue()
    log.executescript("""
        PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 200;
        CREATE TABLE IF NOT EXISTS requests (bytes BLOB)""")
    threading.Thread(target=pass_on, args=(requests, int(handler_port)), daemon=True).start()
    server = socket.create_server(("127.0.0.1", int(port)))
    while True:
        with server.accept()[0] as sender:
            while request := sender.recv(65536):
                log.execute("INSERT INTO requests VALUES (?)", [request])
                sender.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
                requests.put(request)


if __name__ == "__main__":
    serve(*sys.argv[1:])
