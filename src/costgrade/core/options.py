"""Messages that name an option, which each front end words in its own way.

`option("cost")` in a message reads as --cost on the command line, cost= in Python, and a control in the workbench.
"""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

Wording: TypeAlias = Callable[[str, object], str]
"""Gives the words for an option, from its Python name and a value for it or None."""

_MENTION = re.compile(r"⟦([a-z_]+)(?::([^⟦⟧]+))?⟧")
_FLAGS = {
    "new": "--for",
    "new_sheet": "--for-sheet",
    "parameters": "--set",
    "signs": "--sign",
    "priors": "--prior",
    "methods": "--method",
    "reasons": "--reason",
    "corrections": "--correct",
}


class Message:
    """Text that may mention options, and is worded when a result is written as JSON."""

    def __init__(self, text: str) -> None:
        self.text = text


def option(name: str, value: object = None) -> str:
    """Mention the option with this Python `name` in a message, with a `value` to give it or not."""
    return f"⟦{name}⟧" if value is None else f"⟦{name}:{json.dumps(value)}⟧"


def worded(text: str, wording: Wording) -> str:
    """The `text`, with each option that it mentions put in that `wording`."""

    def words(mention: re.Match[str]) -> str:
        try:
            return wording(mention[1], json.loads(mention[2] or "null"))
        except ValueError:  # a user's own text that only looks like a mention
            return mention[0]

    return _MENTION.sub(words, text)


def mentioned(text: str) -> tuple[str, ...]:
    """The Python names of the options that the `text` mentions."""
    return tuple(dict.fromkeys(name for name, _ in _MENTION.findall(text)))


def in_python(name: str, value: object) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


def on_command_line(name: str, value: object) -> str:
    return flag_of(name) if value is None else shell_line(command_words(name, value))


def shell_line(words: Iterable[str]) -> str:
    """A command for a Unix shell or PowerShell. Where it can be, it is quoted so that cmd.exe reads it too."""
    return " ".join(shlex.quote(word) if re.search(r'[$`"!\\]', word) else _in_quotes(word) for word in words)


def cmd_line(words: Iterable[str]) -> str:
    """A command for cmd.exe, which knows no single quotes."""
    return " ".join(_in_quotes(re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')) for word in words)


def _in_quotes(word: str) -> str:
    return word if re.fullmatch(r"[\w+./:=,-]+", word) else f'"{word}"'


def flag_of(name: str) -> str:
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")


def command_words(name: str, value: object) -> Iterator[str]:
    """The words that give an option this value on the command line. None and False take none."""
    if value is True:
        yield flag_of(name)
    elif value is not None and value is not False:
        yield from (word for text in _values(name, value) for word in (flag_of(name), text))


def _values(name: str, value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{key}={_setting(setting)}" for key, setting in value.items() if setting is not None]
    if not isinstance(value, list | tuple):
        return [str(value)]
    return [",".join(map(_as_csv, value))] if name in ("drivers", "grades") else list(map(str, value))


def _as_csv(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if "," in name or '"' in name else name


def _setting(value: object) -> str:
    if isinstance(value, list | tuple):
        return ":".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
