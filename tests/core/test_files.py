import pytest

from costgrade import CostgradeError
from costgrade.core.files import check_outputs, write_files


def test_one_failure_leaves_every_file_as_it_was(tmp_path):
    kept = tmp_path / "kept.json"
    kept.write_text("old")
    with pytest.raises(CostgradeError, match="Cannot write"):
        write_files({kept: b"new", tmp_path / "absent" / "report.html": b"new"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.json", "old")]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    private = tmp_path / "private.json"
    private.touch(mode=0o600)
    before = private.stat().st_mode
    write_files({private: b"new"})
    assert (private.read_bytes(), private.stat().st_mode) == (b"new", before)


def test_an_input_is_recognised_under_another_name(tmp_path):
    (table := tmp_path / "table.csv").touch()
    (link := tmp_path / "link.csv").hardlink_to(table)
    with pytest.raises(CostgradeError, match="also an input"):
        check_outputs([(link, ".csv")], [table])
