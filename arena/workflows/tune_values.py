"""The values that `arena tune` may give each variable, from what the author typed."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice
from math import ceil, floor
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from arena.errors import UsageError
from arena.limits import Limits
from arena.sandbox import Policy
from arena.text import listed

MOST_VARIABLES = 20
MOST_VALUES = 10_000  # in a list
_LONGEST_VALUE = 1000
_WHOLE = r"[+-]?[0-9]{1,12}"
_NUMBER = r"[+-]?(?:[0-9]{1,12}\.?[0-9]{0,20}|\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?"
_EXAMPLE = "a list, as in --set DEPTH=1,2,3, or a range, as in --set GREED=0:1"


class Variable(NamedTuple):
    name: str
    values: list[str]  # numbers are in order, so that neighbours are alike
    description: str


def read_variables(given: Mapping[str, object] | Iterable[str]) -> list[Variable]:
    """From the words of `--set`, or by name. In Python, a tuple of two numbers is a range."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = list(map(_name_and_values, [given] if isinstance(given, str) else given))
    if not pairs:
        raise UsageError(f"Say what to tune. Give {_EXAMPLE}.")
    if len(pairs) > MOST_VARIABLES:
        raise UsageError(f"Tune at most {MOST_VARIABLES} variables at once, not {len(pairs):,}.")
    variables: dict[str, Variable] = {}
    for typed, values in pairs:
        if (name := _checked_name(typed)) in variables:
            raise UsageError(f"{name} is set twice. Give all its values at once: {name}=1,2,3.")
        variables[name] = _variable(name, values)
    return list(variables.values())


def _name_and_values(word: object) -> tuple[str, object]:
    name, equals, values = str(word).partition("=")
    if not equals:
        raise UsageError(f"--set {word} gives no values. Give {_EXAMPLE}.")
    return name, values


def _checked_name(typed: object) -> str:
    name = str(typed).strip()
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise UsageError(
            f"{name!r} cannot name a variable. Use letters, digits and _, with no digit first."
        )
    if name in Policy(Path(), Limits()).environment("") or name.startswith("ARENA_"):
        raise UsageError(f"Arena sets {name} itself. Have the bot read another, as in MY_{name}.")
    return name


def _variable(name: str, given: object) -> Variable:
    if isinstance(given, tuple) and len(given) == 2 and all(map(_is_number, given)):
        return _range(name, f"{given[0]}:{given[1]}")
    if isinstance(given, str):
        if re.search(r"[0-9.]\s*:|:\s*[-+.0-9]", given) or (":" in given and "," not in given):
            return _range(name, given)
        given = given.split(",")
    each = given if isinstance(given, Iterable) else [] if given is None else [given]
    words = [str(one).strip() for one in islice(each, MOST_VALUES + 1)]
    if len(words) > MOST_VALUES:
        raise UsageError(f"{name} has over {MOST_VALUES:,} values. Give a range, as in 1:50000.")
    if not (values := list(dict.fromkeys(filter(None, words)))):
        raise UsageError(f"{name} has no values. Give {_EXAMPLE}.")
    if not all(value.isprintable() and len(value) <= _LONGEST_VALUE for value in values):
        raise UsageError(f"Each value of {name} must be up to {_LONGEST_VALUE:,} plain characters.")
    if all(re.fullmatch(_NUMBER, value) for value in values):
        values.sort(key=Decimal)
    return Variable(name, values, listed(values, 10))


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _range(name: str, text: str) -> Variable:
    """Its ends, and the round numbers between them: 100 to 1,000 steps, if it has room."""
    ends = [end.strip() for end in text.split(":")]
    if len(ends) != 2 or not all(re.fullmatch(_NUMBER, end) for end in ends):
        raise UsageError(
            f"{name}={text} is no range. Give two numbers and no step, as in {name}=0.1:0.9, "
            f"or else a list, as in {name}=1,2,3."
        )
    low, high = sorted(map(Decimal, ends))
    step = Decimal(10) ** ((high - low).adjusted() - 2)
    if high - low > 1 and all(re.fullmatch(_WHOLE, end) for end in ends):
        step = max(step, Decimal(1))
    between = (step * at for at in range(ceil(low / step), floor(high / step) + 1))
    values = list(dict.fromkeys(map(_plain, [low, *between, high])))
    return Variable(name, values, f"{values[0]} to {values[-1]}, in steps of {_plain(step)}")


def _plain(number: Decimal) -> str:
    return f"{number.normalize() + 0:f}"  # adding makes -0 into 0
