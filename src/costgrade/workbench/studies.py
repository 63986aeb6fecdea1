"""Open a saved study, and repeat it without the page."""

from costgrade.core.errors import CostgradeError
from costgrade.core.options import option
from costgrade.core.progress import Progress, silent
from costgrade.core.text import listing
from costgrade.io.files import FilePath, InputFile, read_file
from costgrade.io.study_files import MOST_STUDY_BYTES, SavedStudy, decode_study
from costgrade.studies.result import Result
from costgrade.workbench.form import EntryError
from costgrade.workbench.slots import SLOTS
from costgrade.workbench.views import VIEWS
from costgrade.workbench.work import Work


def open_study(source: FilePath | InputFile) -> SavedStudy:
    return decode_study(read_file(source, MOST_STUDY_BYTES), VIEWS, SLOTS)


def run(study: FilePath, view: str | None = None, *, progress: Progress = silent) -> Result:
    """Repeat a study that the workbench saved.

    Args:
        study: The `.costgrade` file.
        view: The workbench's view to repeat, such as "grade". By default the one that was open when it was saved.
        progress: Called with what is being done, the steps finished and the steps in all.

    Returns:
        The result that the view shows.

    Example:
        >>> costgrade.run("uav_study.costgrade").point.round(2)
        array([2.04])
    """
    saved = open_study(study)
    if (view := view or saved.view) not in VIEWS:
        raise CostgradeError("unknown-view", f"There is no view '{view}'.", f"They are {listing(VIEWS, 20)}.")
    work = Work(saved.files, saved.entries, {}, progress)
    try:
        VIEWS[view].fill(work)
    except EntryError as error:
        remedy = f"Open the study in the workbench, and go to {VIEWS[view].title}."
        raise CostgradeError("unfinished-study", error.message, remedy) from error
    if work.screen.result is None:
        others = [each.name for each in VIEWS.values() if each.name != view and each.slots[0] in saved.files]
        remedy = (
            f"Choose another with {option('view')}: {listing(others)}."
            if others
            else "Add them in the workbench."
        )
        raise CostgradeError("unfinished-study", f"The study lacks the files that '{view}' needs.", remedy)
    return work.screen.result
