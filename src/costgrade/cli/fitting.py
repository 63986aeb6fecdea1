"""What the commands that fit a cost table share."""

from typing import Any

from costgrade.cli.study_command import comma_separated
from costgrade.core.parameters import describe_parameters
from costgrade.cost.methods.registry import METHODS
from costgrade.cost.validation.noise import DEFAULT_NOISE

OVERRIDES: dict[str, dict[str, Any]] = {
    "drivers": {"callback": comma_separated},
    "noise": {"is_flag": False, "flag_value": DEFAULT_NOISE},
}


def methods_help() -> str:
    """Each method, with the keys that --set takes. The backspace stops click from rewrapping the lines."""
    lines = ["\b", "Methods, and their keys for --set:"]
    for method in METHODS.values():
        lines.append(f"  {method.name:<13} {method.summary}")
        for key, (default, description) in describe_parameters(method.parameters).items():
            lines.append(
                f"      {key:<11} {description}" + ("" if default is None else f" [{str(default).lower()}]")
            )
    return "\n".join(lines)
