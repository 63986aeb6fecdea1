"""The bundled tables that the page offers to try."""

from importlib.resources import files

EXAMPLES = {
    "table": "uav_programmes.csv",
    "scheme": "odas_illustrative_scheme.csv",
    "subjects": "odas_illustrative_uavs.csv",
    "candidates": "odas_illustrative_candidates.csv",
    "lots": "uav_illustrative_lots.csv",
    "plan": "uav_illustrative_programme.xlsx",
    "old-plan": "uav_illustrative_previous.xlsx",
    "unweighted": "odas_illustrative_scheme.csv",
    "panel": "odas_illustrative_panel.csv",
    "observed": "odas_illustrative_candidates.csv",
    "start": "river_illustrative_scheme.csv",
    "graded": "river_illustrative_sites.csv",
}


def example_files() -> dict[str, bytes]:
    return {name: (files("costgrade") / "examples" / name).read_bytes() for name in EXAMPLES.values()}
