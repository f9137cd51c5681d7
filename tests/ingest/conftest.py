import textwrap

import pytest

from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.reading import open_input


@pytest.fixture
def save(tmp_path):
    """Write bytes, or indented text, to a file."""

    def save_as(content, name="data.csv"):
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").rstrip(" ").encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save_as


@pytest.fixture
def opened(save):
    """The table in a file, or in bytes or text saved as one."""

    def open_it(source, **options):
        source = save(source) if isinstance(source, str | bytes) else source
        return open_input(source, ReadOptions.parse(**options))

    return open_it


@pytest.fixture
def texts():
    """A table's cells as text, by heading."""

    def by_heading(table):
        labels = {column.heading: table.labels(column) for column in table.columns}
        return {heading: values[codes].tolist() for heading, (codes, values) in labels.items()}

    return by_heading
