"""ask.py SOCKET COUNT: makes that many HTTP requests from four threads, and fails if one does."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor

PER_CONNECTION = 25


def converse(_):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(sys.argv[1])
        for _ in range(PER_CONNECTION):
            connection.sendall(b"GET / HTTP/1.1\r\nHost: test\r\n\r\n")
            reply = b""
            while not reply.endswith(b"\r\n\r\nok\n"):
                part = connection.recv(4096)
                assert part, reply
                reply += part
            assert reply.startswith(b"HTTP/1.1 200"), reply


with ThreadPoolExecutor(4) as pool:
    list(pool.map(converse, range(int(sys.argv[2]) // PER_CONNECTION)))
