from costgrade.cli.deliver import Saving
from costgrade.cli.study_command import study_command
from costgrade.io.curves import encode_curve
from costgrade.studies.learning import LearningRequest

CURVE = Saving(
    "CURVE.json",
    "Save the fitted curve, for a plan.",
    lambda result, path: (encode_curve(result.curve), ()),
    ".json",
)

command = study_command(
    LearningRequest,
    """Fit a learning curve, and estimate later lots.

    LOTS has a row for each lot: its first_unit and last_unit, or its quantity; and a unit cost or a lot cost.
    Lots with an empty cost are the ones to estimate.
    """,
    saves=CURVE,
)
