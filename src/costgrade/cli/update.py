from dataclasses import replace

from costgrade.cli.deliver import MODEL
from costgrade.cli.study_command import study_command
from costgrade.studies.update import UpdateRequest

command = study_command(
    UpdateRequest,
    """Extend a saved RBF network by more programmes.

    ROWS has the model's drivers and its cost column. Say where the extended network goes with --save.
    """,
    saves=replace(MODEL, reminder="Nothing is saved yet: add --save MODEL.json for the extended network."),
)
