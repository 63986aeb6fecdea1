from costgrade.cli.study_command import study_command
from costgrade.studies.risk import RiskRequest

command = study_command(
    RiskRequest,
    """Roll uncertain elements up into one S-curve.

    PLAN is a TOML file of elements, each a three-point cost or a saved model with its drivers.
    costgrade demo writes an example.
    """,
)
