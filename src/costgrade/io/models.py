"""Saved models: versioned JSON that holds data alone, so loading one runs no code."""

import hashlib
import json

import msgspec
import numpy as np
from msgspec.structs import replace

from costgrade.core.errors import CostgradeError
from costgrade.core.notices import Notice
from costgrade.core.place import Place
from costgrade.core.provenance import Fingerprint
from costgrade.core.text import listing
from costgrade.core.version import VERSION
from costgrade.cost.dataset import Rows
from costgrade.cost.model import ModelData
from costgrade.io.files import FilePath, InputFile, read_file

FORMAT = "costgrade-model"
FORMAT_VERSION = 2
MOST_MODEL_BYTES = 128 * 2**20


class _Header(msgspec.Struct):
    format: str
    format_version: int


class _Envelope(_Header):
    written_by: str
    sha256: str
    model: msgspec.Raw


def encode_model(model: ModelData) -> bytes:
    """The names of excluded programmes, which format 1 held, are never written."""
    body = msgspec.json.encode(replace(model, excluded=[]))
    envelope = _Envelope(FORMAT, FORMAT_VERSION, f"costgrade {VERSION}", _checksum(body), msgspec.Raw(body))
    content = msgspec.json.format(msgspec.json.encode(envelope), indent=1) + b"\n"
    try:
        read_model(InputFile("model", content))
    except CostgradeError as error:
        raise CostgradeError(
            "unsavable-model",
            "This model is too large, or has numbers too extreme, to be saved and opened again.",
            "Use fewer drivers, or another method.",
        ) from error
    return content


def saving_notices(model: ModelData) -> tuple[Notice, ...]:
    if model.holds_rows:
        message = (
            f"The saved model holds training rows, because the {model.method} method is made of them: past programmes' "
            "drivers and costs can be read from it. Treat the file as being as confidential as the table."
        )
        return (Notice("model-holds-rows", message),)
    if model.singled_out:
        message = (
            f"Only one past programme is set apart by {listing(model.singled_out, 4)}, so its drivers and cost can be "
            "worked out from the model, closely or exactly. Before sharing the model, fit it without that column."
        )
        return (Notice("model-singles-out", message),)
    return ()


def read_model(source: FilePath | InputFile) -> tuple[ModelData, Fingerprint]:
    file = read_file(source, MOST_MODEL_BYTES)
    place = Place(file.name)
    try:
        # Editors on Windows add a byte-order mark.
        text = file.content.decode("utf-8-sig")
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT or header.format_version < 1:
            raise ValueError("its format is not ours")
        if header.format_version > FORMAT_VERSION:
            raise CostgradeError(
                "newer-model",
                f"This model has format version {header.format_version}, from a newer costgrade; "
                f"this one reads up to version {FORMAT_VERSION}.",
                "Upgrade costgrade.",
                place,
            )
        envelope = msgspec.json.decode(text, type=_Envelope)
        model = msgspec.json.decode(envelope.model, type=ModelData)
        if _checksum(bytes(envelope.model)) != envelope.sha256:
            raise ValueError("it has been changed since it was saved")
        _check_parts_agree(model)
    except CostgradeError:
        raise
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise CostgradeError(
            "damaged-model",
            f"This is not a costgrade model, or it is damaged: {error}.".replace("`", ""),
            "Save one from an estimate.",
            place,
        ) from error
    if header.format_version == 1:
        model = replace(model, excluded_count=len(model.excluded))
    return model, file.fingerprint


def _checksum(body: bytes) -> str:
    """Of the values, so that a file survives being reformatted."""
    canonical = json.dumps(json.loads(body, parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()


def _check_parts_agree(model: ModelData) -> None:
    if not {term.driver for term in model.terms} <= model.domain.keys():
        raise ValueError("a term has no driver")
    model.forecast_terms(np.zeros((1, len(model.terms))))
    if model.imputer:
        if not {(t.driver, t.label) for t in model.terms} <= {
            (t.driver, t.label) for t in model.imputer.terms
        }:
            raise ValueError("a term cannot be inferred")
        model.imputer.complete(Rows(("",)))[1].variance(model.slope_products())
