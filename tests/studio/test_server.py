"""Who may talk to the server, and how the command starts and stops."""

import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from studio.driver import PATIENCE, Server

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    path = tmp_path_factory.mktemp("studio") / "piece.kine"
    path.write_text("show(1)")
    return path


@pytest.fixture(scope="module")
def server(script):
    server = Server(script)
    yield server
    assert server.stop() == ""


def get(server, path, method="GET", **headers):
    address = urlsplit(server.address)
    connection = HTTPConnection(address.hostname, address.port, timeout=PATIENCE)
    connection.request(method, path.replace("/TOKEN/", address.path), headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [socket.laddr.ip for socket in sockets if socket.status == "LISTEN"] == ["127.0.0.1"]


@pytest.mark.parametrize("name", ["", "studio.js", "socket", "pictures", "sound", "previews/swarm"])
def test_everything_needs_the_token(server, name):
    assert get(server, f"/{name}").status == 403
    assert get(server, f"/guess%C3%A9/{name}").status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example:80"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused(server, headers):
    assert get(server, "/TOKEN/", **headers).status == 403
    assert get(server, "/TOKEN/socket", **UPGRADE, **headers).status == 403


@pytest.mark.parametrize("name", ["open", "upload?name=a.png", "narration?words=a&suffix=.webm"])
def test_what_writes_a_file_has_the_same_checks(server, name):
    assert get(server, f"/guess/{name}", "POST").status == 403
    assert get(server, f"/TOKEN/{name}", "POST", Host="rebound.example").status == 403
    assert get(server, f"/TOKEN/{name}", "POST", Origin="http://other.example").status == 403
    assert get(server, f"/TOKEN/{name}").status == 405


def test_an_upload_that_is_too_large_is_refused_before_it_is_read(server):
    assert get(server, "/TOKEN/upload?name=a.png", "POST", **{"Content-Length": str(10**10)}).status == 400


def test_its_own_page_is_served_and_confined(server):
    response = get(server, "/TOKEN/")
    assert response.status == 200
    assert response.headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert get(server, "/TOKEN/socket", **UPGRADE, Origin=f"http://{urlsplit(server.address).netloc}").status == 101


@pytest.mark.parametrize("name", ["piece.kine", "../server.py", "%2e%2e/server.py", "fonts/../../server.py"])
def test_no_other_file_is_served(server, name):
    assert get(server, f"/TOKEN/{name}").status == 404


def test_a_busy_port_and_a_missing_script_are_one_line_each(server, script):
    port = urlsplit(server.address).port
    for arguments, words in [
        ([script, "--port", str(port)], f"port {port}"),
        ([script.with_stem("gone")], "gone.kine"),
    ]:
        command = [sys.executable, "-m", "kinescript", "studio", "--no-open", *arguments]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert words in result.stderr


def test_a_worker_does_not_outlive_a_killed_server(script):
    server = Server(script)
    workers = server.workers()
    server.process.kill()
    server.stop()
    assert workers
    _, alive = psutil.wait_procs(workers, timeout=1)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
