"""A case is one real error and the frames that its runtime reported."""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

# A site may be the raising line or a call a few helpers above it.
FRAMES_KEPT = 4


class Frame(NamedTuple):
    path: str
    line: int


@dataclass(frozen=True, order=True)
class Case:
    frames: tuple[Frame, ...]
    """Innermost first."""
    error_class: str
    message: str
    trace: str
    """As the runtime prints it; empty for Go, whose errors carry none."""
    in_source: bool = False
    """Whether three words in a row of the message can be found in the library's files."""

    @classmethod
    def from_json(cls, line: str) -> Self:
        fields = json.loads(line)
        return cls(**{**fields, "frames": tuple(Frame(*frame) for frame in fields["frames"])})

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def headline(self) -> str:
        return f"{self.error_class}: {self.message}" if self.error_class else self.message


def select(raised: Iterable[Case], source: Path) -> list[Case]:
    """Keeps one case for each raising place in `source`, to which frame paths are relative.

    A helper raises many messages from one line, so a place is a line and a wording.
    """
    files = {
        path.relative_to(source).as_posix(): path for path in source.rglob("*") if path.is_file()
    }
    texts = [path.read_text(encoding="utf-8", errors="replace") for path in files.values()]
    raised = list(raised)
    for jar in source.glob("*.jar"):
        with zipfile.ZipFile(jar) as archive:
            texts += [archive.read(name).decode("latin-1") for name in archive.namelist()]
            packages = {Path(name).parent for name in archive.namelist()}
        paths = {frame.path for case in raised for frame in case.frames}
        files |= {path: jar for path in paths if Path(path).parent in packages}
    pairs = {pair for text in texts for pair in _phrases(text, 2)}
    triples = {triple for text in texts for triple in _phrases(text, 3)}
    seen: defaultdict[Frame, list[set[str]]] = defaultdict(list)
    kept = []
    for case in sorted(raised):
        if not (case.message.strip() and case.frames and case.frames[0].path in files):
            continue
        phrases = _phrases(case.message, 3)
        in_source = not triples.isdisjoint(phrases)
        # A longer message with no phrase in the source only echoes values: it has no wording.
        worded = in_source or not phrases
        wording = pairs.intersection(_phrases(case.message, 2)) if worded else set()
        if any(_same_wording(wording, other) for other in seen[case.frames[0]]):
            continue
        seen[case.frames[0]].append(wording)
        own = dict.fromkeys(frame for frame in case.frames if frame.path in files)
        kept.append(replace(case, frames=tuple(own)[:FRAMES_KEPT], in_source=in_source))
    return kept


def _same_wording(one: set[str], other: set[str]) -> bool:
    """Values filled into a message can add or break a phrase, so most of them must agree."""
    return one == other or 3 * len(one & other) > 2 * min(len(one), len(other))


def _phrases(text: str, length: int) -> list[str]:
    words = re.findall(r"[A-Za-z_]+", re.sub(r"\\[nrt]", " ", text))
    starts = range(len(words) - length + 1)
    return [" ".join(words[start : start + length]) for start in starts]
