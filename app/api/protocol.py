"""uvicorn's HTTP protocol, with bounded headers, problem responses and no lost bodies."""

from asyncio import AbstractEventLoop, Transport
from typing import cast

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app.api.problems import PROBLEM, render
from app.errors import Unreadable

MAX_HEADER_BYTES = 512 * 1024  # more than one read, which may also hold the request before


class BufferedTransport:
    """Writes once in a turn of the loop. uvicorn would send a reply's head and body apart."""

    def __init__(self, transport: Transport, loop: AbstractEventLoop) -> None:
        self._inner = transport
        self.is_closing = transport.is_closing
        self._loop = loop
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> None:
        if not self._pieces:
            self._loop.call_soon(self._flush)
        self._pieces.append(data)

    def close(self) -> None:
        self._flush()
        self._inner.close()

    def _flush(self) -> None:
        data, self._pieces = b"".join(self._pieces), []
        if not self.is_closing():
            self._inner.write(data)


class Protocol(HttpToolsProtocol):
    _header_bytes = 0

    def connection_made(self, transport: Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._socket = transport
        self.transport = cast(Transport, BufferedTransport(transport, self.loop))

    def eof_received(self) -> None:
        self.transport.close()  # as the loop would, but with what is buffered

    def data_received(self, data: bytes) -> None:
        if self.scope is None and b"h2c" in data:
            self._hand_over().data_received(data)
            return
        super().data_received(data)
        in_headers = self.scope is not None and "method" not in self.scope
        self._header_bytes = self._header_bytes + len(data) if in_headers else 0
        if self._header_bytes > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response("")

    def _hand_over(self) -> H11Protocol:
        """httptools drops the body of a request that offers HTTP/2, as Java's client does."""
        self.connections.discard(self)
        other = H11Protocol(self.config, self.server_state, self.app_state)
        other.connection_made(self._socket)
        self._socket.set_protocol(other)
        return other

    def send_400_response(self, msg: str) -> None:
        detail = (
            "The request is not valid HTTP, or its URL is over 64 kB or its headers over "
            f"{MAX_HEADER_BYTES // 1024} kB. Send long lists of options in the body."
        )
        body = render(Unreadable("invalid_http", detail))
        self.transport.write(
            f"HTTP/1.1 400 Bad Request\r\ncontent-type: {PROBLEM}\r\n"
            f"content-length: {len(body)}\r\nconnection: close\r\n\r\n{body}".encode()
        )
        self.transport.close()
