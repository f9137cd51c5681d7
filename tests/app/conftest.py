import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    temporary: Path
    """The folder that it takes for the system's temporary one."""

    def __post_init__(self):
        self.port = urlsplit(self.address).port
        entry = self.request("GET", f"/?{urlsplit(self.address).query}")
        self.root, self.cookie = entry.headers["Location"], entry.headers["Set-Cookie"]

    def request(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, {n.replace("_", "-"): v for n, v in headers.items()})
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
        connection.close()
        return response

    def as_user(self, method, path, body=None, **headers):
        cookie = self.cookie.partition(";")[0]
        return self.request(method, self.root + path, body, Cookie=cookie, **headers)

    def get(self, path):
        while (response := self.as_user("GET", path)).status == 202:
            pass
        return response

    def post(self, path, **fields):
        kind = "application/x-www-form-urlencoded"
        return self.as_user("POST", path, urlencode(fields), Content_Type=kind)

    def upload(self, name, content, slot="data"):
        part = "--edge\r\nContent-Disposition: form-data; name="
        body = f'{part}"slot"\r\n\r\n{slot}\r\n{part}"file"; filename="{name}"\r\n\r\n{content}'
        kind = "multipart/form-data; boundary=edge"
        return self.as_user("POST", "upload", f"{body}\r\n--edge--\r\n".encode(), Content_Type=kind)

    @property
    def uploads(self):
        return [path for path in self.temporary.rglob("*") if path.is_file()]


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def serve():
        temporary = tmp_path_factory.mktemp("server")
        command = [sys.executable, "-m", "surveyclv", "app", "--no-browser"]
        environment = os.environ | {"TMPDIR": str(temporary)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as it:
            try:
                yield Server(it, it.stdout.readline().strip(), temporary)
            finally:
                it.terminate()

    return serve


@pytest.fixture(scope="session")
def running(serving):
    with serving() as server:
        yield server


@pytest.fixture
def server(running):
    """A server with no files and no answers."""
    running.post("restart")
    return running
