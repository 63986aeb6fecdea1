from costgrade.cli.study_command import study_command
from costgrade.studies.predict import PredictRequest

command = study_command(
    PredictRequest,
    """Estimate from a saved model.

    Every row of NEW is estimated. Its columns are matched to the model's drivers by name.
    """,
)
