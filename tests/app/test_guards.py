"""Customers' data stay on the computer. Each guard is tried on a server that the test starts."""

import json
import re
import signal
import subprocess
import sys

import psutil
import pytest

from surveyclv.app.guards import MOST_UPLOAD

LOG = "customer,date,amount\n1,2025-01-01,5\n1,2025-03-01,7\n2,2025-02-01,9\n"
PAGES = ("files", "reading", "result", "survey", "app.js", "download?what=reading")


def test_it_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    listening = {tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", server.port)}


def test_nothing_is_shown_or_changed_without_the_token(server):
    server.upload("orders.csv", LOG)
    for path in ("/", "/?token=", "/?token=%C3%A9", *(server.root + page for page in PAGES)):
        for headers in ({}, {"Cookie": "surveyclv=guess"}):
            assert server.request("GET", path, **headers).status == 403
    assert server.request("POST", server.root + "restart").status == 403
    assert "orders.csv" in server.get("files").text


def test_the_cookie_is_hidden_from_scripts_and_from_other_ports_pages(server):
    assert "HttpOnly" in server.cookie
    assert re.search("Path=(/[0-9a-f]{16});", server.cookie)[1] == server.root.rstrip("/")


@pytest.mark.parametrize("host", ["shop.example", "shop.example:{}", "127.0.0.1.example:{}", ""])
def test_another_host_is_refused_even_with_the_token(server, host):
    assert server.as_user("GET", "files", Host=host.format(server.port)).status == 403
    assert server.as_user("GET", "files", Host=f"localhost:{server.port}").status == 200


@pytest.mark.parametrize("origin", ["https://shop.example", "null", "http://127.0.0.1:1"])
def test_another_origin_is_refused_even_with_the_token(server, origin):
    server.upload("orders.csv", LOG)
    assert server.as_user("POST", "restart", Origin=origin).status == 403
    assert server.uploads
    assert server.as_user("POST", "restart", Origin=f"http://127.0.0.1:{server.port}").status == 204
    assert not server.uploads


def test_the_browser_is_told_to_load_and_to_keep_nothing_else(server):
    for page in ("files", "app.js", "app.css", "report.css"):
        response = server.get(page)
        policy = response.headers["Content-Security-Policy"]
        assert set(re.findall(r"(?<= )[^ ;]+(?=;|$)", policy)) == {"'none'", "'self'"}
        assert response.headers["Cache-Control"] == "no-store"
        assert not re.search(r"https?:|[\"'(]//", response.text)


def test_no_path_that_a_request_names_is_read(server, tmp_path):
    (secret := tmp_path / "secret.csv").write_text(LOG)
    server.upload("orders.csv", LOG)
    for path in (
        "orders.csv",
        "..%2F..%2Fguards.py",
        "../app/guards.py",
        f"download?what={secret}",
    ):
        assert server.get(path).status == 404
    for keyword in ("mapping", "books", "signups", "targets", "questionnaire", "scheduler"):
        assert server.post("answer", key=json.dumps([keyword]), value=secret).status == 400
        assert server.post("answer", keyword=keyword, typed=secret).status == 400
    server.post("answer", key=json.dumps(["form", "kind"]), value=secret)
    assert "Choose one of the kinds" in server.get("survey").text
    server.post("answer", key=json.dumps(["form", "kind"]))


def test_a_saved_reading_cannot_name_a_file_either(server, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("customer,first purchase\n1,2001-01-01\n")
    server.upload("orders.csv", LOG)
    saved = server.get("download?what=reading").text
    server.upload("reading.toml", f"signups = '{secret}'\n{saved}", "mapping")
    assert re.search("needs your attention.*signups", server.get("reading").text, re.DOTALL)


@pytest.mark.parametrize("name", ["../../out.csv", "/out.csv", "C:\\data\\out.csv", "-o.csv", ".."])
def test_an_upload_stays_in_its_folder(server, name):
    assert server.upload(name, LOG).status == 204
    (path,) = server.uploads
    assert path.parent.parent == server.temporary
    assert not path.name.startswith(("-", "."))
    assert path.parent.stat().st_mode & 0o077 == 0


def test_users_text_stays_text(server):
    markup = "<img src=x onerror=alert(1)>"
    server.upload(
        "orders.csv", f"{LOG.replace('amount', f'amount,{markup}')}3,2025-04-01,5,{markup}"
    )
    server.post("answer", key='["business"]', value=f'">{markup}')
    for page in ("reading", "business"):
        text = server.get(page).text
        assert "&lt;img src=x" in text
        assert markup not in text


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    response = server.as_user("POST", "upload", Content_Length=str(MOST_UPLOAD + 1))
    assert (response.status, "over 1 GB" in response.text) == (413, True)
    assert server.as_user("POST", "upload", Transfer_Encoding="chunked").status == 411


@pytest.mark.parametrize("way", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_uploads_are_deleted_on_exit(serving, way):
    with serving() as server:
        server.upload("orders.csv", LOG)
        assert server.uploads
        server.process.send_signal(getattr(signal, way))
        server.process.wait(30)
    assert not list(server.temporary.iterdir())


def test_a_port_in_use_is_a_clear_error(server, cli):
    run = cli("app", "--port", server.port, "--no-browser")
    assert (run.code, f"Cannot use port {server.port}" in run.err) == (2, True)


def test_no_other_command_imports_the_web_libraries():
    code = "import sys, surveyclv.cli, surveyclv.report.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"starlette", "uvicorn", "jinja2", "surveyclv.app"} & set(loaded)
