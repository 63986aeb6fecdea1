"""The design of each study's page."""

from collections.abc import Sequence

from costgrade.render.blocks import Layout
from costgrade.render.html.design import Design, Headline
from costgrade.studies.compare import CompareResult
from costgrade.studies.estimate import EstimateResult
from costgrade.studies.grade_result import GradeResult
from costgrade.studies.predict import Prediction
from costgrade.studies.result import Result
from costgrade.studies.risk import RiskResult
from costgrade.studies.sensitivity import SensitivityResult
from costgrade.studies.trade import TradeResult
from costgrade.views import layout_of
from costgrade.views.pages import cost, grade, risk, trade


def lay_out(result: Result, explain: Sequence[str]) -> tuple[Layout, Design]:
    layout = layout_of(result, explain)
    match result:
        case EstimateResult():
            design = cost.estimate_design(result)
        case SensitivityResult():
            design = cost.sensitivity_design(result)
        case TradeResult():
            design = trade.design(result, layout)
        case Prediction():
            design = cost.prediction_design(result)
        case CompareResult():
            design = cost.comparison_design(result, layout)
        case RiskResult():
            design = risk.design(result, layout)
        case GradeResult():
            design = grade.design(result, layout, explain)
        case _:
            design = Design(Headline(sentences=layout.summary))
    return layout, design
