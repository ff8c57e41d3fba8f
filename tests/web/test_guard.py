import http.client
import socket

import psutil
import pytest

ROUTES = ["", "ws", "textual.js", "page.js", "xterm.css", "mono.ttf"]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2l4dGVlbiBieXRlcyEhIQ==",
}


def ask(served, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", served.port, timeout=30)
    connection.request(method, path, headers=headers | (UPGRADE if path.endswith("/ws") else {}))
    answer = connection.getresponse()
    answer.body = answer.read()
    connection.close()
    return answer


def test_listens_on_loopback_alone(served):
    listening = [
        each for each in psutil.Process(served.process.pid).net_connections() if each.status == "LISTEN"
    ]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", served.port)]


@pytest.mark.parametrize("route", [*ROUTES, "static/js/textual.js", "no/such/route"])
def test_every_route_needs_the_whole_token(served, route):
    token = served.token
    for prefix in [
        "",
        "/wrong",
        "/%C3%A9",
        f"/{token[:-1]}",
        f"/{token}x",
        f"/{token.swapcase()}",
        f"/x/{token}",
    ]:
        for method in ("GET", "HEAD", "POST"):
            answer = ask(served, f"{prefix}/{route}", method, Origin=served.origin)
            assert answer.status == 403
            assert token.encode() not in answer.body
    assert not served.apps()


@pytest.mark.parametrize("route", [route for route in ROUTES if route != "ws"])
def test_the_token_opens_the_page_and_its_files(served, route):
    answer = ask(served, f"/{served.token}/{route}")
    assert answer.status == 200
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert answer.headers["Referrer-Policy"] == "no-referrer"
    assert "Set-Cookie" not in answer.headers


@pytest.mark.parametrize(
    "route", ["static/", "js/", "server.py", "page.html", "..%2Ferrors.py", "../errors.py"]
)
def test_no_other_file_and_no_listing_is_served(served, route):
    assert ask(served, f"/{served.token}/{route}").status == 404


@pytest.mark.parametrize(
    "origin", ["https://example.com", "http://127.0.0.1:1", "http://127.0.0.1", "null", ""]
)
def test_the_socket_refuses_another_origin(served, origin):
    assert ask(served, f"/{served.token}/ws", Origin=origin).status == 403


@pytest.mark.parametrize("host", ["example.com", "localhost.example.com", 'localhost:1"><b>', ""])
@pytest.mark.parametrize("route", ["", "ws"])
def test_another_host_name_is_refused(served, host, route):
    assert ask(served, f"/{served.token}/{route}", Host=host, Origin=f"http://{host}").status == 403


@pytest.mark.parametrize("host", ["localhost:9000", "127.0.0.1:9000", "[::1]:9000"])
def test_the_page_points_its_socket_at_the_near_end_of_a_tunnel(served, host):
    page = ask(served, f"/{served.token}/", Host=host).body.decode()
    assert f'"ws://{host}/{served.token}/ws"' in page


def test_the_token_is_new_each_time_and_is_written_nowhere_else(served, serve):
    other = serve("--demo")
    assert other.token != served.token
    ask(other, f"/{other.token}/")
    for rest in (b"\x00 HTTP/1.1", b" HTTP/9", b"x" * 9000 + b" HTTP/1.1"):
        with socket.create_connection(("127.0.0.1", other.port)) as connection:
            connection.sendall(f"GET /{other.token}/".encode() + rest + b"\r\n\r\n")
            assert b" 400 " in connection.recv(100)
    written = [*other.stop(), *(path.read_text() for path in other.home.rglob("*.log"))]
    assert not any(other.token in text for text in written)
