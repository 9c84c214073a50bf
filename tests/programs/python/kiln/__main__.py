"""Fails in the way that its argument names."""

import logging
import sys
from collections.abc import Callable

from kiln import TOO_HOT, KilnError

log = logging.getLogger("kiln")


def load(shelf: str, pots: int) -> None:
    if pots > 9:
        raise ValueError(f"cannot fit {pots} pots on shelf {shelf!r}")  # interpolated


def heat(degrees: int) -> None:
    if degrees > 1300:
        raise KilnError(TOO_HOT % degrees)  # constant


def glaze(name: str, coats: int) -> None:
    message = "the glaze %(name)s runs after %(coats)d coats"
    raise KilnError(message % {"name": name, "coats": coats})  # named


def vent(number: int) -> None:
    log.warning("vent %s doesn't open any more", number)  # logged


def fire(schedule: str) -> None:
    try:
        heat(1400)
    except KilnError as error:
        raise OSError(f"gave up on the {schedule} firing") from error  # wrapped


logging.basicConfig()
FAILURES: dict[str, Callable[[], None]] = {
    "interpolated": lambda: load("top", 14),
    "constant": lambda: heat(1400),
    "named": lambda: glaze("celadon", 3),
    "logged": lambda: vent(7),
    "wrapped": lambda: fire("bisque"),
}
FAILURES[sys.argv[1]]()
