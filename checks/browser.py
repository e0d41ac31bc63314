#!/usr/bin/env python3
"""Calls the HTTP server from pages in a real Chromium, which enforces CORS.

    checks/browser.py [--morsel PATH]

Every name is mapped to loopback, where this script serves the page over HTTP and HTTPS. From loopback and from an
allowed origin, the page must open a session, read a file, end the session and see a 401. From another, it must not.
It needs `chromium` and `openssl` on the PATH.
"""

import argparse
import os
import re
import secrets
import ssl
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from urllib.parse import unquote

PROJECT = Path(__file__).resolve().parent.parent
PAGE = """<!doctype html><script type="module">
const [url, token] = location.hash.slice(1).split(",");
const headers = {"Content-Type": "application/json", Accept: "application/json, text/event-stream"};
const post = (message) => fetch(url, {method: "POST", headers, body: JSON.stringify({jsonrpc: "2.0", ...message})});
async function talk() {
  const refused = await post({});
  headers.Authorization = `Bearer ${token}`;
  const params = {protocolVersion: "2025-11-25", capabilities: {}, clientInfo: {name: "page", version: "1"}};
  const opened = await post({id: 1, method: "initialize", params});
  headers["Mcp-Session-Id"] = opened.headers.get("Mcp-Session-Id");
  headers["MCP-Protocol-Version"] = params.protocolVersion;
  await post({method: "notifications/initialized"});
  const read = await post({id: 2, method: "tools/call", params: {name: "read_file", arguments: {path: "a.txt"}}});
  const found = (await read.text()).includes("from the file");
  return [refused.status, found, (await fetch(url, {method: "DELETE", headers})).status].join();
}
await fetch(`/result/${await talk().catch((error) => error.name)}`);
</script>"""
WORKS, BLOCKED = "401,true,204", "TypeError"
RESULTS: Queue[str] = Queue()


class Pages(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.startswith("/result/"):
            RESULTS.put(unquote(self.path.removeprefix("/result/")))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve_pages(certificate: Path | None) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Pages)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, certificate.with_suffix(".key"))
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


def visit(address: str, folder: str) -> str:
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --no-proxy-server --ignore-certificate-errors --remote-debugging-port=0"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    rules = "--host-resolver-rules=MAP *.example 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    command = ["chromium", *flags.split(), rules, f"--user-data-dir={tempfile.mkdtemp(dir=folder)}", address]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
        try:
            return RESULTS.get(timeout=120)
        finally:
            browser.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--morsel", type=Path, default=PROJECT / "target/release/morsel")
    morsel, token, failed = parser.parse_args().morsel, secrets.token_hex(), False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "a.txt").write_text("from the file\n")
        make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout page.key -out page.crt"
        subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
        plain, secure = serve_pages(None), serve_pages(Path(folder, "page.crt"))
        allowed = f"https://app.example:{secure}"
        origins = {f"http://localhost:{plain}": WORKS, f"https://localhost:{secure}": WORKS, allowed: WORKS}
        origins |= {f"https://other.example:{secure}": BLOCKED, f"http://app.example:{plain}": BLOCKED}
        command = [morsel, "mcp", "--root", folder, "--http", "0", "--allow-origin", allowed]
        env = os.environ | {"MORSEL_HTTP_TOKEN": token}
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                (url,) = re.findall(r"http://127\S+", server.stderr.readline())
                for origin, expected in origins.items():
                    result = visit(f"{origin}/#{url},{token}", folder)
                    print("ok" if result == expected else "FAILED", origin, result, flush=True)
                    failed |= result != expected
            finally:
                server.terminate()
    sys.exit(failed)


if __name__ == "__main__":
    main()
