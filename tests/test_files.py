import csv
import errno
import math
import os
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import surveyclv as sc
from surveyclv import InputError
from surveyclv.files import check_output, guard, replacing, unguard, write_csv
from surveyclv.simulation import order_log, simulate_population


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    return tmp_path / "out.csv"


def assert_untouched(old):
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def write(path, inputs=(), fault=None):
    with replacing(path, inputs) as temporary:
        temporary.write_text("new")
        if fault:
            raise fault


def test_the_old_file_stands_until_the_new_one_is_whole(old):
    old.chmod(0o600)
    mode = old.stat().st_mode
    with replacing(old) as temporary:
        temporary.write_text("new")
        assert old.read_text() == "old"
    assert (old.read_text(), old.stat().st_mode) == ("new", mode)
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("fault", [KeyboardInterrupt, ValueError])
def test_an_interruption_loses_nothing(old, fault):
    with pytest.raises(fault):
        write(old, fault=fault)
    assert_untouched(old)


def test_a_full_disk_loses_nothing(old):
    with pytest.raises(InputError, match="the disk is full"):
        write(old, fault=OSError(errno.ENOSPC, "No space left on device"))
    assert_untouched(old)


# Permissions do not bind an administrator, so the system's refusal is acted out.
@pytest.mark.parametrize(
    ("step", "message"), [("touch", "folder is read-only"), ("replace", "open in another program")]
)
def test_a_refusal_by_the_system_is_explained(old, monkeypatch, step, message):
    def refuse(*arguments, **keywords):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, step, refuse)
    with pytest.raises(InputError, match=message):
        write(old)
    assert_untouched(old)


def test_a_read_only_file_is_respected(old, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *arguments: False)
    with pytest.raises(InputError, match="it is read-only"):
        write(old)
    assert_untouched(old)


def test_an_input_is_never_written_over_under_any_name(old, monkeypatch):
    monkeypatch.chdir(old.parent)
    os.link(old, "link.csv")
    for name in ("out.csv", f"../{old.parent.name}/out.csv", "link.csv"):
        with pytest.raises(InputError, match="it is an input"):
            write(name, [None, "gone.csv", old])
    assert old.read_text() == "old"


def test_a_path_that_cannot_serve_is_refused_early(old):
    (old.parent / "~$out.csv").touch()
    for path, message in [
        (old.parent / "gone" / "out.csv", "there is no folder"),
        (old.parent, "it is not a file"),
        (old, "open in Excel"),
    ]:
        with pytest.raises(InputError, match=message):
            check_output(path)
    with pytest.raises(InputError, match=r"ends in \.xlsx"):
        check_output(old, suffix=".xlsx")


def test_csv_keeps_text_as_text_and_numbers_as_numbers(old):
    texts = ["=1+1", "+31 20", "-x", "@a", " =1", "\tx", "Zoë", "a\rb", "a,b"]
    write_csv(pd.DataFrame({"text": texts, "number": -1.5}), old)
    assert old.read_bytes().startswith(b"\xef\xbb\xbf")
    with old.open(encoding="utf-8-sig", newline="") as file:
        _, *rows = csv.reader(file)
    assert rows == [[f"'{text}" if i < 6 else text, "-1.5"] for i, text in enumerate(texts)]


def test_csv_keeps_every_digit_and_floats_as_floats(old):
    frame = pd.DataFrame({"any": [0.1 + 0.2, 1e-9, 1e300, math.inf, math.nan], "whole": -2.0})
    write_csv(frame, old)
    read = pd.read_csv(old, converters={"any": lambda text: float(text or "nan")})
    pd.testing.assert_frame_equal(read, frame, check_exact=True)


@given(st.text("'=+-@ \t\ra1"))
def test_the_guard_can_be_undone(text):
    assert not guard(text).lstrip().startswith(tuple("=+-@"))
    assert unguard(guard(text)) == text


def test_the_library_never_writes_over_what_it_read(tmp_path):
    order_log(simulate_population(200)).to_csv(path := tmp_path / "orders.csv", index=False)
    before, customers = path.read_bytes(), sc.read(path)
    for write in (sc.fit(customers).save, partial(sc.write_customer_table, customers)):
        with pytest.raises(InputError, match="it is an input"):
            write(path)
    assert path.read_bytes() == before
