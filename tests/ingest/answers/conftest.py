import pandas as pd
import pytest

from surveyclv.ingest.answers.column import read_answers
from surveyclv.ingest.opening import open_table


@pytest.fixture(scope="session")
def read_column():
    """Read some cells as the answers to one question."""

    def read(cells, role="last_purchase", heading="answer"):
        table = open_table(pd.DataFrame({"id": range(len(cells)), heading: cells}))
        return read_answers(table, table.columns[1], role, None)

    return read
