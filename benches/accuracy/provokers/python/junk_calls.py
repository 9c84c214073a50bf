"""Calls a package's functions, classes and methods with junk, and prints what it raises.

Usage: junk_calls.py PACKAGE MODULE_REGEX ROUNDS
"""

import contextlib
import copy
import datetime
import decimal
import dis
import importlib
import inspect
import io
import itertools
import json
import os
import pkgutil
import random
import re
import sys
import traceback
import types
import typing
import warnings
from collections import Counter
from collections.abc import Callable, Iterator

JUNK: list[object] = [
    *(None, True, False, 0, 1, -1, 3, 70, 2.5, float("inf"), decimal.Decimal("1.25")),
    *("", "plum", "plum", "_plum", "plum.fig", "Plum Fig", "12", "-7.5", "#12", "1,2", "9 qq"),
    *("2031-19-45", "25:61", "(", "*", "4111111111111112", b"plum", b"\xff\xfe"),
    *([], [1, 1], ["plum", "fig"], [("plum", 1)], [None], (), (1, 2, 3), {1, 2}),
    *({}, {"plum": 1}, {1: None}, datetime.date(2001, 2, 3), datetime.timedelta(days=1)),
    *(int, str, list, dict, list[int], tuple[int, str], typing.Literal["plum"], lambda x: x),
]
MADE_PER_CLASS = 3
RECEIVERS_PER_METHOD = 4
MOST_STEPS = 20_000
REFUSED_EVENTS = re.compile(
    r"(socket|subprocess|shutil|sqlite3)\.|os\.(system|exec|fork|posix_spawn|remove|rename|..dir)"
)


class Endless(BaseException):
    """Not an `Exception`, so that the package cannot catch it."""


@contextlib.contextmanager
def _step_limit() -> Iterator[None]:
    """Ends a runaway call by counting its inner calls, which, unlike a timer, is repeatable."""
    steps = itertools.count()

    def step(*_: object) -> None:
        if next(steps) > MOST_STEPS:
            raise Endless

    sys.settrace(step)
    try:
        yield
    finally:
        sys.settrace(None)


class Provoker:
    def __init__(self, package: str) -> None:
        self.package = package
        self.random = random.Random(1)
        self.made: list[object] = []
        self.made_by_class: dict[type, list[object]] = {}
        self.cases: dict[object, str] = {}

    def argument(self, parameter: inspect.Parameter) -> object:
        if self.made and self.random.random() < 0.35:
            return self.random.choice(self.made)
        if "str" in str(parameter.annotation) and self.random.random() < 0.5:
            return "plum"
        return copy.copy(self.random.choice(JUNK))

    def call(self, function: Callable[..., object], times: int) -> None:
        try:
            parameters = inspect.signature(function).parameters.values()
        except (TypeError, ValueError):
            return
        for _ in range(times if parameters else 1):
            positional: list[object] = []
            named: dict[str, object] = {}
            for parameter in parameters:
                if parameter.kind is parameter.VAR_POSITIONAL:
                    count = self.random.randrange(3)
                    positional += [self.argument(parameter) for _ in range(count)]
                elif parameter.kind is parameter.VAR_KEYWORD:
                    if self.random.random() < 0.15:
                        named["plum"] = self.argument(parameter)
                elif parameter.default is not parameter.empty:
                    if self.random.random() < 0.25:
                        named[parameter.name] = self.argument(parameter)
                elif parameter.kind is parameter.KEYWORD_ONLY:
                    named[parameter.name] = self.argument(parameter)
                else:
                    positional.append(self.argument(parameter))
            try:
                with _step_limit():
                    result = function(*positional, **named)
                self.keep(result)
            except Endless:
                return
            except Exception as error:
                # An error built from junk may itself fail to print.
                with contextlib.suppress(Exception):
                    self.record(error)

    def keep(self, result: object) -> None:
        """The package's own objects get past its first checks, as arguments and as receivers."""
        kind = type(result)
        if str(kind.__module__).startswith(self.package) and not issubclass(kind, BaseException):
            siblings = self.made_by_class.setdefault(kind, [])
            if len(siblings) < MADE_PER_CLASS:
                siblings.append(result)
                self.made.append(result)

    def record(self, error: Exception) -> None:
        stack = list(_stack(error.__traceback__))
        instruction = stack[-1].tb_frame.f_code.co_code[stack[-1].tb_lasti]
        if dis.opname[instruction] != "RAISE_VARARGS":
            return  # The interpreter raised it, not a statement.
        frames = [(entry.tb_frame.f_code.co_filename, entry.tb_lineno) for entry in stack[::-1]]
        place = tuple(frames[:2])
        if place in self.cases:
            return
        kind = type(error)
        module = "" if kind.__module__ == "builtins" else f"{kind.__module__}."
        case = {
            "error_class": module + kind.__qualname__,
            "message": str(error),
            "trace": "".join(traceback.format_exception(error)),
            "frames": frames,
        }
        self.cases[place] = re.sub(r"0x[0-9a-f]{8,}", "0x7f0000000000", json.dumps(case))


def _stack(entry: types.TracebackType | None) -> Iterator[types.TracebackType]:
    while entry:
        yield entry
        entry = entry.tb_next


def _methods(owner: object) -> Iterator[types.MethodType]:
    for name in dir(owner if isinstance(owner, type) else type(owner)):
        if not name.startswith("__") and "file" not in name:
            with contextlib.suppress(Exception):
                if inspect.ismethod(method := getattr(owner, name)):
                    yield method


def _refuse_side_effects(event: str, arguments: tuple[typing.Any, ...]) -> None:
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or REFUSED_EVENTS.match(event):
        raise PermissionError(event)


def main(package: str, pattern: str, rounds: int) -> None:
    targets: list[Callable[..., object]] = []
    for entry in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        if re.fullmatch(pattern, entry.name):
            for _, value in sorted(vars(importlib.import_module(entry.name)).items()):
                defined = inspect.isfunction(value) or inspect.isclass(value)
                if defined and value.__module__ == entry.name:
                    targets.append(value)

    sys.addaudithook(_refuse_side_effects)
    warnings.simplefilter("ignore")
    provoker = Provoker(package)
    receivers: Counter[object] = Counter()
    with contextlib.redirect_stdout(io.StringIO()):
        for _ in range(2):
            for target in targets:
                provoker.call(target, rounds)
        for owner in [*filter(inspect.isclass, targets), *provoker.made]:
            for method in _methods(owner):
                receivers[method.__func__] += 1
                if receivers[method.__func__] <= RECEIVERS_PER_METHOD:
                    provoker.call(method, rounds // 5)
    print("\n".join(provoker.cases.values()))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
