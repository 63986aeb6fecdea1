from costgrade.cli.deliver import SCHEME
from costgrade.cli.study_command import study_command
from costgrade.studies.weights import WeightsRequest

command = study_command(
    WeightsRequest,
    """Derive a scheme's weights from experts, from data, or from both.

    The panel has a row for each group or indicator rated and a column for each expert. A rating is very low,
    low, medium, high or very high, or a cloud from 0 to 1 such as "0.7 0.05 0.01".
    """,
    saves=SCHEME,
)
