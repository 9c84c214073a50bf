"""Prints outcomes as Markdown tables, and lists the misses."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from score import Answer, Outcome

MATCHES_SHOWN = 3
TEXT_SHOWN = 240


def table(outcomes: Sequence[Outcome], keep: Callable[[Answer], bool]) -> str:
    """One row for each library, over the answers that `keep` accepts, and a row of means."""
    verdicts = [_verdicts(outcome, keep) for outcome in outcomes]
    shares = [[fmean(each) if each else None for each in row.values()] for row in verdicts]
    counts = [sum(map(keep, outcome.messages)) for outcome in outcomes]
    rows = [["Library", "Cases", *verdicts[0]]]
    for outcome, count, row in zip(outcomes, counts, shares, strict=True):
        rows.append([outcome.name, str(count), *map(_percent, row)])
    means = map(_mean, zip(*shares, strict=True))
    rows.append(["Mean", str(sum(counts)), *map(_percent, means)])
    return _markdown(rows)


def _verdicts(outcome: Outcome, keep: Callable[[Answer], bool]) -> dict[str, list[bool]]:
    messages = list(filter(keep, outcome.messages))
    return {
        "First": [answer.first for answer in messages],
        "Listed": [answer.listed for answer in messages],
        "Trace": [answer.first for answer in filter(keep, outcome.traces)],
        "Confident": [answer.confident and answer.first for answer in messages],
        "Wrong": [not answer.first for answer in messages if answer.confident],
        "Foreign": [answer.confident for answer in filter(keep, outcome.foreign)],
    }


def _mean(shares: Sequence[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return fmean(known) if known else None


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _markdown(rows: list[list[str]]) -> str:
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in rest)]
    padded = [[name.ljust(first), *map(str.rjust, cells, rest)] for name, *cells in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [padded[0], rule, *padded[1:]])


def misses(outcome: Outcome) -> Iterator[str]:
    for answer in outcome.messages:
        if answer.confident and not answer.first:
            yield _describe(f"{outcome.name}: confident and wrong", answer)
        elif not answer.listed:
            yield _describe(f"{outcome.name}: not listed", answer)
    for answer in outcome.traces:
        if not answer.first:
            yield _describe(f"{outcome.name}: trace missed", answer)
    for answer in outcome.foreign:
        if answer.confident:
            yield _describe(f"{outcome.name}: confident on an error of {answer.repo}", answer)


def _describe(title: str, answer: Answer) -> str:
    case = answer.case
    told = [
        title if case.in_source else f"{title} (wording not in the source)",
        f"  error   {case.headline[:TEXT_SHOWN]!r}",
        *(f"  frame   {path}:{line}" for path, line in case.frames),
    ]
    for match in answer.matches[:MATCHES_SHOWN]:
        place = f"{match['repo']} {match['filePath']}:{match['lineNumber']}"
        told.append(f"  answer  {place} {match['template'][:TEXT_SHOWN]!r}")
    if not answer.matches:
        told.append("  answer  none")
    return "\n".join(told)
