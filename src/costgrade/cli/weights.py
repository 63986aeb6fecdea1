from costgrade.cli.deliver import SCHEME
from costgrade.cli.study_command import study_command
from costgrade.studies.weights import WeightsRequest

command = study_command(
    WeightsRequest,
    """Derive a scheme's weights from experts, from data, or from both.

    The panel has a row for each group or indicator rated and a column for each expert. A rating is very low,
    low, medium, high or very high, or a cloud from 0 to 1 such as "0.7 0.05 0.01". In an AHP matrix, a cell
    such as 3 or 1/3 says how many times as much its row matters as its column. Half of it may be empty.
    """,
    saves=SCHEME,
)
