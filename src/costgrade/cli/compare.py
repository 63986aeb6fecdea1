from costgrade.cli.fitting import OVERRIDES, methods_help
from costgrade.cli.study_command import study_command
from costgrade.studies.compare import CompareRequest

command = study_command(
    CompareRequest,
    """Put every method through the same validation.""",
    epilog=methods_help(),
    overrides=OVERRIDES,
)
