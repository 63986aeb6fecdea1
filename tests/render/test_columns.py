import pytest
from rich.cells import cell_len

import costgrade
from costgrade.render.blocks import Column, Exhibit
from costgrade.render.columns import table_lines
from costgrade.views import view_of
from tests.samples import UAV


@pytest.mark.parametrize("width", [70, 80, 120])
def test_every_table_fits_with_every_word_whole(width):
    result = costgrade.estimate(UAV, method="gram-schmidt", budget=2, compare=True)
    for exhibit in (each for each in view_of(result).exhibits("page") if each.rows):
        lines = list(table_lines(exhibit, width))
        cells = [
            column.show(value)
            for row in exhibit.rows
            for column, value in zip(exhibit.columns, row, strict=True)
        ]
        assert set(" ".join(cells).split()) <= set(" ".join(lines).split())
        assert max(map(cell_len, lines)) <= width


def test_wide_characters_keep_the_columns_straight():
    exhibit = Exhibit("", "", [Column("Name"), Column("Cost", "count")], [("翼龙", 1), ("abc", 22)])
    assert list(table_lines(exhibit, 80))[2:] == ["  翼龙     1", "  abc     22"]
