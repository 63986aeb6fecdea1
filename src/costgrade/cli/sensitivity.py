from costgrade.cli.study_command import study_command
from costgrade.studies.sensitivity import SensitivityRequest

command = study_command(
    SensitivityRequest,
    """Show how each driver moves an estimate.""",
)
