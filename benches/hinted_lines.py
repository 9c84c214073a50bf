"""Scores triage on a log whose every line names its own call, as in `[main:Class@40]`.

    python3 benches/hinted_lines.py THROWSITE CATALOG LOG

The hints are removed first. A line is right if a site of its first match covers the hinted line.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

HINT = re.compile(r":(\w+)[\w$]*@(\d+)(?=\])")


def main(throwsite: str, catalog: str, log: str) -> None:
    lines = Path(log).read_text().splitlines()
    hints = {at: hint for at, line in enumerate(lines, 1) if (hint := HINT.search(line))}
    command = [throwsite, "--catalog", catalog, "triage", "--jsonl"]
    blind = "\n".join(HINT.sub("", line) for line in lines)
    output = subprocess.run(command, input=blind, text=True, capture_output=True, check=True)
    events = map(json.loads, output.stdout.splitlines())
    firsts = {event["line"]: event["matches"][0] for event in events if event["matches"]}

    misses: Counter[str] = Counter()
    for at, hint in hints.items():
        name, line = hint[1], int(hint[2])
        first = firsts.get(at)
        sites = first["sites"] if first and Path(first["filePath"]).stem == name else []
        if not any(site["startLine"] <= line <= site["endLine"] for site in sites):
            doubt = (first["doubt"] or "confident") if first else "no match"
            misses[f"{name}@{line} ({doubt})"] += 1
    right = len(hints) - misses.total()
    print(f"{right} of {len(hints)} lines right ({right / len(hints):.1%})")
    for miss, count in misses.most_common():
        print(f"{count:6} {miss}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
