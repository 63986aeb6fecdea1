"""Saved learning curves."""

import numpy as np

from costgrade.core.provenance import Fingerprint
from costgrade.io.envelope import Envelope
from costgrade.io.files import FilePath, InputFile, read_file
from costgrade.programme.learning import Curve

FORMAT_VERSION = 1
MOST_CURVE_BYTES = 2**20


def _check_parts_agree(curve: Curve) -> None:
    if any(np.shape(each.root) != (3, 3) for each in curve.scenarios):
        raise ValueError("a scenario's root is not 3 by 3")
    if not np.isclose(sum(each.weight for each in curve.scenarios), 1):
        raise ValueError("its scenarios' weights do not sum to 1")


_ENVELOPE = Envelope("curve", Curve, FORMAT_VERSION, _check_parts_agree, "Save one from a learning study.")


def encode_curve(curve: Curve) -> bytes:
    """The content of the `curve`'s file, with its unit and dollar year."""
    return _ENVELOPE.encode(curve)


def read_curve(source: FilePath | InputFile) -> tuple[Curve, Fingerprint]:
    """The curve in a file. One that is damaged, of another kind or from a newer release is a CostgradeError."""
    file = read_file(source, MOST_CURVE_BYTES)
    return _ENVELOPE.decode(file)[0], file.fingerprint
