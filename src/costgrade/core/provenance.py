"""What a result was computed from."""

import hashlib
from pathlib import PureWindowsPath

import msgspec

from costgrade.io.files import Upload


class Fingerprint(msgspec.Struct, frozen=True):
    """An input's file name, without its folder, and the SHA-256 of its content."""

    name: str
    sha256: str


def fingerprint_of(file: Upload) -> Fingerprint:
    # A Windows path splits at either kind of slash.
    return Fingerprint(PureWindowsPath(file.name).name, hashlib.sha256(file.content).hexdigest())
