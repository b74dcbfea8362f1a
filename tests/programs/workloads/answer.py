"""Answers each request on the socket that it is given, with one call of getppid."""

import os
import socketserver
import sys


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            if line == b"\r\n":
                os.getppid()
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nok\n")


socketserver.ThreadingUnixStreamServer(sys.argv[1], Handler).serve_forever()
