from costgrade.cli.study_command import study_command
from costgrade.core.parameters import describe_parameters
from costgrade.grading.registry import RULES
from costgrade.studies.grade import GradeRequest

command = study_command(
    GradeRequest,
    """Grade subjects against a scheme.

    SCHEME has a row for each indicator, with its cuts under headers such as I|II, or an interval under each
    grade. SUBJECTS has a column of names, then one for each indicator. They may be two sheets of one workbook:
    name it twice.
    """,
    epilog="\n\n".join(
        f"{rule.name}: {rule.summary}. --set takes {', '.join(describe_parameters(rule.parameters))}."
        for rule in RULES.values()
    ),
)
