import pandas as pd
import pytest

from surveyclv.ingest.opening import open_table
from surveyclv.ingest.suggest.ladders import guess_answers


@pytest.fixture(scope="session")
def read_column():
    """Read some cells as the answers to one question."""

    def read(cells, role="last_purchase", heading="answer"):
        table = open_table(pd.DataFrame({"id": range(len(cells)), heading: cells}))
        return guess_answers(table, table.columns[1], role)

    return read
