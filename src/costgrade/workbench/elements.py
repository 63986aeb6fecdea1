"""An estimate on its way to the programme: its model and its design, held as one file."""

import json
import re
from pathlib import PureWindowsPath

import msgspec

from costgrade.core.errors import CostgradeError
from costgrade.core.place import Place
from costgrade.cost.dataset import Rows
from costgrade.cost.model import ModelData
from costgrade.io.files import InputFile
from costgrade.io.models import encode_model
from costgrade.workbench.downloads import Download


class SentElement(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Saved studies hold these. `model` is the text of a saved model, and a driver that is not known is absent."""

    name: str
    drivers: dict[str, float | str]
    model: str

    def files(self, name: str, group: str, stem: str) -> tuple[InputFile, InputFile]:
        """A plan of this one element, under that `name` and in that `group`, and the model that it names."""
        model = InputFile(f"{stem}_model.json", self.model.encode())
        keys = {"name": name, "group": group, "model": model.name}
        lines = [
            "[[element]]",
            *(f"{key} = {_toml(text)}" for key, text in keys.items() if text),
            "[element.drivers]",
        ]
        lines += [f"{_toml(driver)} = {_toml(value)}" for driver, value in self.drivers.items()]
        return InputFile(f"{stem}.toml", "\n".join([*lines, ""]).encode()), model


def element_of(model: ModelData, rows: Rows, row: int, source: Place) -> Download:
    """One of the same name takes its place in the programme, so the name includes the `source` of the model."""
    columns = {**rows.numbers, **rows.categories}
    known = {driver: columns[driver][row].item() for driver in model.domain if not rows.missing(driver)[row]}
    name = rows.names[row]
    parts = (name, PureWindowsPath(source.source).stem, source.sheet or "", model.cost_name)
    stem = re.sub(r"\W+", "_", " ".join(part[:40] for part in parts)).strip("_")
    return Download(
        name,
        f"{stem}.element",
        lambda: msgspec.json.encode(SentElement(name, known, encode_model(model).decode())),
    )


def read_element(file: InputFile) -> SentElement:
    try:
        return msgspec.json.decode(file.content, type=SentElement)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        problem = "This is not an estimate that the workbench sent."
        raise CostgradeError("bad-element", problem, "Remove it.", Place(file.name)) from error


def _toml(value: float | str) -> str:
    """JSON writes numbers and strings as TOML does, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "")
