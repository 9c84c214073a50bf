"""Runs the built program as its users do. Every server here is our own, on loopback."""

import functools
import http.server
import json
import os
import shutil
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ["THROWSITE_BINARY"]
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("THROWSITE_")},
    "GIT_ALLOW_PROTOCOL": "file",
    "NO_PROXY": "127.0.0.1,localhost",
    "no_proxy": "127.0.0.1,localhost",
}

TRACE = """java.lang.RuntimeException: Gave up on the bisque firing
\tat kiln.Kiln.fire(Kiln.java:39)
\tat kiln.Main.main(Main.java:15)
Caused by: kiln.KilnException: The bricks would melt at 1400 degrees
\tat kiln.Kiln.heat(Kiln.java:17)
\tat kiln.Kiln.fire(Kiln.java:37)
\t... 1 more
"""
MARKUP = "</script><img src=x> [a](b) & co"


class Catalog:
    def __init__(self, folder):
        self.folder = folder
        self.folder.mkdir(exist_ok=True)
        self.binary = BINARY
        self.environment = {**ENVIRONMENT, "THROWSITE_CATALOG": str(folder / "catalog.db")}

    def run(self, *args, code=0):
        done = subprocess.run(
            [BINARY, *map(str, args)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == code, done.stderr
        return done

    def json(self, *args):
        return json.loads(self.run(*args, "--json").stdout)

    def scan_messages(self, name, messages, *args):
        """Scans a Python file that raises each of these f-strings under a guard."""
        source = self.folder / name.replace("/", "-")
        source.mkdir(exist_ok=True)
        raises = (
            f"    if n == {at}:\n        raise ValueError(f{m!r})\n"
            for at, m in enumerate(messages)
        )
        (source / "shelf.py").write_text("def load(n):\n" + "".join(raises))
        self.run("scan", source, "--name", name, *args)

    def kiln_source(self):
        """The Java program that TRACE comes from, as a library: without its callers."""
        callers = shutil.ignore_patterns("Main.java")
        return shutil.copytree(ROOT / "tests/programs/java", self.folder / "java", ignore=callers)

    def fill(self):
        self.run("scan", self.kiln_source(), "--name", "pottery/kiln")
        racks = [
            f"rack {chr(97 + n // 26)}{chr(97 + n % 26)} is warped by {{n}} mm" for n in range(60)
        ]
        self.scan_messages("pottery/shelf", ["the old wording of {n} shelves"], "--rev", "1.0")
        self.scan_messages("pottery/shelf", [*racks, f"{MARKUP} {{n}}"], "--rev", "2.0")
        return self

    @contextmanager
    def serve(self, *args, **variables):
        log = self.folder / "server.log"
        with log.open("a") as stderr:
            process = subprocess.Popen(
                [BINARY, "serve", "--listen", "127.0.0.1:0", *args],
                env={**self.environment, **variables},
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
            )
        try:
            yield Server(process.stdout.readline().split()[-1].rstrip("/"), process, log)
        finally:
            process.kill()
            process.communicate()


class Server:
    def __init__(self, url, process=None, log=None):
        self.url, self.process, self.log = url, process, log

    def ask(self, path, data=None, headers=None, method=None):
        """The response, whatever its status, with its `body` read."""
        request = urllib.request.Request(self.url + path, data, headers or {}, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(request, timeout=60)
        except urllib.error.HTTPError as failure:
            response = failure
        with response:
            response.body = response.read()
        return response

    def json(self, path, value=None, status=200):
        response = self.ask(path, value and json.dumps(value).encode())
        assert response.status == status, response.body
        return json.loads(response.body)


@contextmanager
def static_host(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Server(f"http://127.0.0.1:{host.server_port}")
        finally:
            host.shutdown()


@pytest.fixture
def empty(tmp_path):
    return Catalog(tmp_path / "empty")


@pytest.fixture
def catalog(tmp_path):
    """A filled catalog that a test may change."""
    return Catalog(tmp_path / "filled").fill()


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    return Catalog(tmp_path_factory.mktemp("shared")).fill()


@pytest.fixture(scope="session")
def server(shared):
    with shared.serve() as server:
        yield server


@pytest.fixture(scope="session")
def exported(shared):
    """An export that is hosted in a folder of its host."""
    with static_host(shared.folder / "www") as host:
        shared.run("export", "www/errors", "--base-url", f"{host.url}/errors/")
        yield Server(f"{host.url}/errors")


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    chromium = shutil.which("chromium")
    assert chromium, "the browser tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def open_page(browser):
    """Opens a URL. The test fails if a script does, or if the page breaks its own policy."""
    problems = []
    with ExitStack() as contexts:

        def open_page(url, **options):
            page = contexts.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", problems.append)
            page.on("console", lambda m: "Security Policy" in m.text and problems.append(m.text))
            page.goto(url)
            return page

        yield open_page
    assert problems == []
