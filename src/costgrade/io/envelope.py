"""The wrapping of a saved file: JSON with its format, version and checksum. It holds data alone, and runs no code."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.core.version import VERSION
from costgrade.io.files import InputFile

T = TypeVar("T")


class _Header(msgspec.Struct):
    format: str
    format_version: int


@dataclass(frozen=True)
class Envelope(Generic[T]):
    """Wraps a `noun` of type `kind`, up to format `version`. `check` raises ValueError if its parts disagree."""

    noun: str
    kind: type[T]
    version: int
    check: Callable[[T], None]
    remedy: str

    def encode(self, value: T) -> bytes:
        body = msgspec.json.encode(value)
        document = {
            "format": f"costgrade-{self.noun}",
            "format_version": self.version,
            "written_by": f"costgrade {VERSION}",
            "sha256": _checksum(body),
            self.noun: msgspec.Raw(body),
        }
        return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"

    def decode(self, file: InputFile) -> tuple[T, int]:
        """The value, and the version of the format that it was saved in."""
        try:
            # Editors on Windows add a byte-order mark.
            text = file.content.decode("utf-8-sig")
            header = msgspec.json.decode(text, type=_Header)
            if header.format != f"costgrade-{self.noun}" or header.format_version < 1:
                raise ValueError(f"its format is '{header.format[:40]}', version {header.format_version}")
            if header.format_version > self.version:
                raise CostgradeError(
                    f"newer-{self.noun}",
                    f"This {self.noun} has format version {header.format_version}, from a newer costgrade; "
                    f"this one reads up to version {self.version}.",
                    "Upgrade costgrade.",
                    Place(file.name),
                )
            parts = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
            body = bytes(parts.get(self.noun, b"null"))
            value = msgspec.json.decode(body, type=self.kind)
            if _checksum(body) != json.loads(bytes(parts.get("sha256", b"null"))):
                raise ValueError("it has been changed since it was saved")
            self.check(value)
        except CostgradeError:
            raise
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            problem = f"This is not a costgrade {self.noun}, or it is damaged: {error}.".replace("`", "")
            raise CostgradeError(f"damaged-{self.noun}", problem, self.remedy, Place(file.name)) from error
        return value, header.format_version


def _checksum(body: bytes) -> str:
    """Of the values, so that a file survives being reformatted."""
    canonical = json.dumps(json.loads(body, parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()
