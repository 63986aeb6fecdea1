from costgrade.cli.deliver import SCHEME
from costgrade.cli.study_command import study_command
from costgrade.studies.calibrate import CalibrateRequest

command = study_command(
    CalibrateRequest,
    """Learn a scheme's weights and cuts from known grades.

    SCHEME is where to start. SUBJECTS has a column of names, one for each indicator, and the column named by --known.
    The new scheme is tested on subjects held out, and is an ordinary one for the ordinal rule.
    """,
    saves=SCHEME,
)
