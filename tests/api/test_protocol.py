"""What reaches the socket, and when."""

import asyncio
from unittest.mock import Mock

import pytest
import uvicorn
from starlette.responses import Response
from uvicorn.server import ServerState

from app.api.protocol import Protocol


def written(request, then=lambda protocol: None):
    """The writes up to the socket's closing. `then` is called as soon as the reply is made."""
    socket = Mock(is_closing=lambda: socket.close.called, get_extra_info={}.get)

    async def serve():
        async def app(scope, receive, send):
            await Response(b"hello")(scope, receive, send)
            then(protocol)

        state = ServerState()
        protocol = Protocol(uvicorn.Config(app, ws="none", log_config=None), state, {})
        protocol.connection_made(socket)
        protocol.data_received(request)
        while state.tasks:
            await asyncio.sleep(0)

    asyncio.run(serve())
    return [call.args[0] for call in socket.write.call_args_list]


@pytest.mark.parametrize("connection", [b"keep-alive", b"close"])
@pytest.mark.parametrize(("method", "body"), [(b"GET", b"hello"), (b"HEAD", b"")])
def test_a_reply_is_one_write(connection, method, body):
    [reply] = written(b"%b / HTTP/1.1\r\nConnection: %b\r\n\r\n" % (method, connection))
    assert reply.startswith(b"HTTP/1.1 200 ") and reply.endswith(b"\r\n\r\n" + body)


def test_a_caller_that_has_stopped_sending_still_gets_its_reply():
    def end_of_input(protocol):
        protocol.eof_received()
        protocol._socket.close()  # as the event loop then does

    [reply] = written(b"GET / HTTP/1.1\r\n\r\n", then=end_of_input)
    assert reply.endswith(b"hello")
