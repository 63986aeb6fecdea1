"""The bundled tables that the page offers to try."""

from importlib.resources import files

EXAMPLES = {
    "table": "uav_programmes.csv",
    "scheme": "odas_illustrative_scheme.csv",
    "subjects": "odas_illustrative_uavs.csv",
    "candidates": "odas_illustrative_candidates.csv",
}


def example_files() -> dict[str, bytes]:
    return {name: (files("costgrade") / "examples" / name).read_bytes() for name in EXAMPLES.values()}
