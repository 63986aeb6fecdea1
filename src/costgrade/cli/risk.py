from costgrade.cli.study_command import study_command
from costgrade.studies.risk import RiskRequest

command = study_command(
    RiskRequest,
    """Turn a programme's plan into a budget, by element and by year.

    PLAN is a workbook with a sheet called Elements, or a TOML file. An element is a stated cost, a table or a model
    with its drivers, a factor on other elements, or an event. costgrade demo writes a plan to copy.
    """,
)
