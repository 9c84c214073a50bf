"""Searches a second through `throwsite serve`, alone and during scans. Needs wrk and Linux.

    python3 benches/serve.py THROWSITE CATALOG FOLDER

The searches are the catalog's own messages with values in their holes. Every fourth is a trace
with a cause, and every tenth matches nothing. FOLDER is scanned over and over into a copy of the
catalog during the second run.
"""

import argparse
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote

SEARCHES = 20_000
WRK_SCRIPT = """
local paths, at = {}, 0
for path in io.lines("paths.txt") do paths[#paths + 1] = path end
request = function() at = at % #paths + 1; return wrk.format("GET", paths[at]) end
"""

Record = dict[str, Any]


def printed(record: Record, rng: random.Random) -> str:
    form = re.split(r"(?<!\\)\|", record["messagePattern"])[0]
    filled = re.sub(r"\(\.\+\?\)", lambda _: f"v{rng.randrange(10**6)}", form)
    return re.sub(r"\\(.)", r"\1", filled)


def trace(record: Record, rng: random.Random) -> str:
    file = Path(record["filePath"])
    frames = [f"org.example.{file.stem}.run({file.name}:{record['lineNumber']})"]
    frames += [f"org.example.Caller{n}.call(Caller{n}.java:{n + 10})" for n in range(8)]
    head = f"{record['errorClass'] or 'Exception'}: {printed(record, rng)}"
    return "\n\tat ".join([head, *frames])


def searches(command: list[str]) -> list[str]:
    def listed(*args: str) -> Any:
        return json.loads(subprocess.check_output([*command, "list", *args, "--json"]))

    records = [record for repo in listed()["repos"] for record in listed(repo["repo"])]
    rng = random.Random(1)
    texts = []
    for number in range(SEARCHES):
        record = rng.choice(records)
        if number % 10 == 9:
            texts.append(f"the kiln of studio {number} could not reach its temperature")
        elif number % 4 == 0:
            texts.append(f"{trace(record, rng)}\nCaused by: {trace(rng.choice(records), rng)}")
        else:
            texts.append(printed(record, rng))
    return texts


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(label: str, url: str, pid: int, scratch: Path, seconds: int) -> bool:
    before, load = cpu_seconds(pid), os.getloadavg()[0]
    wrk = ["wrk", "-t1", "-c32", f"-d{seconds}s", "--latency", "-s", "script.lua", url]
    report = subprocess.check_output(wrk, cwd=scratch, text=True)
    [count] = re.findall(r"(\d+) requests in", report)
    [rate] = re.findall(r"Requests/sec: +(\S+)", report)
    [slow] = re.findall(r"99% +(\S+)", report)
    errors = re.findall(r"(?:Socket errors|Non-2xx).*", report)
    cost = (cpu_seconds(pid) - before) / int(count) * 1e3
    print(f"{label}: {float(rate):,.0f} a second, {cost:.2f} ms of CPU each, 99% within {slow}")
    print(f"  {'; '.join(errors) or 'no errors'}; the load average before was {load:.1f}")
    return not errors


def scan_until(done: threading.Event, command: list[str], folder: str, codes: list[int]) -> None:
    while not done.is_set():
        for step in (["scan", folder, "--name", "bench/scanned"], ["remove", "bench/scanned"]):
            codes.append(subprocess.run([*command, *step], capture_output=True).returncode)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["throwsite", "catalog", "folder"]:
        parser.add_argument(name)
    parser.add_argument("--seconds", type=int, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        original = sqlite3.connect(Path(args.catalog).resolve().as_uri() + "?mode=rw", uri=True)
        with closing(original), closing(sqlite3.connect(scratch / "catalog.db")) as copy:
            original.backup(copy)
        command = [args.throwsite, "--catalog", str(scratch / "catalog.db")]
        paths = (f"/api/search?q={quote(text)}\n" for text in searches(command))
        (scratch / "paths.txt").write_text("".join(paths))
        (scratch / "script.lua").write_text(WRK_SCRIPT)

        serve = [*command, "serve", "--listen", "127.0.0.1:0"]
        done = threading.Event()
        codes: list[int] = []
        scans = threading.Thread(target=scan_until, args=(done, command, args.folder, codes))
        server = subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1].decode()
            is_sound = measure("Alone", url, server.pid, scratch, args.seconds)
            scans.start()
            is_sound &= measure("During scans", url, server.pid, scratch, args.seconds)
            print(f"  {len(codes)} scans and removals were committed meanwhile")
        finally:
            done.set()
            server.terminate()
        scans.join()
    return 0 if is_sound and not any(codes) else 1


if __name__ == "__main__":
    sys.exit(main())
