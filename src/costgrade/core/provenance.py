"""What a result was computed from."""

import msgspec


class Fingerprint(msgspec.Struct, frozen=True):
    """An input's file name, without its folder, and the SHA-256 of its content."""

    name: str
    sha256: str
