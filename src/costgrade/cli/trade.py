from costgrade.cli.study_command import study_command
from costgrade.studies.trade import TradeRequest

command = study_command(
    TradeRequest,
    """Set cost against grade for candidate designs.

    CANDIDATES has a row for each design, with the drivers of the saved MODEL and the indicators of SCHEME.
    """,
)
