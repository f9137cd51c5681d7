import pytest

import surveyclv as sc
from surveyclv.ingest.mapping.questions import OpenQuestions

FINNISH = "tammi helmi maalis huhti touko kesä heinä elo syys loka marras joulu"


def rows_of(frame):
    return [list(frame), *frame.astype({"month": str}).to_numpy().tolist()]


def accounts(truth, *further):
    money, months = truth.revenue, truth.month.dt.strftime("%b %Y")
    lines = {"Sales": money, "Grants": money * 0 + 9000, "Total Income": money + 9000}
    lines = dict.fromkeys(further, money * 0) | lines
    top = [["Profit and Loss"], [f"For the month ended {months.iloc[-1]}"], ["", *months]]
    return [*top, ["Income"], *([name, *values] for name, values in lines.items())]


def grid(truth):
    table = truth.pivot_table("orders", truth.month.dt.month, truth.month.dt.year)
    return [["Orders"], ["Month", *table], *table.reset_index().to_numpy().tolist()]


def by_channel(truth, *further):
    channels = ["Shop", "Web", *further]
    rows = [[m, c, o / len(channels)] for m, o, _ in truth.to_numpy() for c in channels]
    return [["Month", "Channel", "Orders"], *rows]


@pytest.mark.parametrize(
    ("layout", "further", "measures"),
    [
        (rows_of, (), ()),
        (accounts, ["Repairs"], ["revenue"]),
        (grid, (), ["orders"]),
        (by_channel, ["Stall"], ["orders"]),
    ],
)
def test_a_saved_mapping_reads_the_next_export(
    books, saved, truth, is_true, tmp_path, layout, further, measures
):
    sc.suggest(saved(layout(truth.head(24))), kind="books").save(path := tmp_path / "books.toml")
    assert "# guessed" in path.read_text("utf-8")
    later = books(layout(truth.head(25), *further), mapping=path)
    assert is_true(later, *measures, rows=slice(25))


def test_a_mapping_reads_a_new_years_sheet(books, truth, is_true):
    years = {str(year): rows_of(part) for year, part in truth.groupby(truth.month.dt.year)}
    earlier = books(**dict(list(years.items())[:2]))
    assert is_true(books(mapping=earlier.mapping, **years))


def test_a_mapping_is_obeyed_and_names_what_it_does_not_know(books, truth):
    mapping = {"kind": "books", "revenue_scale": 10, "columns": {"period": "month", "revenue": "2"}}
    sales = books(truth.head(3), mapping=mapping)
    assert sales.revenue.tolist() == (10 * truth.orders[:3]).tolist()
    assert 'The mapping does not know "revenue".' in sales.notes


def test_books_in_an_unknown_language_are_read_by_answering(books, saved, truth, is_true, tmp_path):
    names = [f"{name}kuu" for name in FINNISH.split()]
    rows = [[f"{names[m.month - 1]} {m.year}", o, r] for m, o, r in truth.to_numpy()]
    rows = [["Kuukausi", "Tilaukset", "Myynti"], *rows, ["Yhteensä", 1, 1]]
    sc.suggest(saved(rows), kind="books").save(path := tmp_path / "books.toml")
    with pytest.raises(sc.InputError, match="still need an answer"):
        books(rows, mapping=path)
    text = path.read_text("utf-8").replace('revenue = "?"', 'revenue = "Myynti"\norders = "2"')
    for month in truth.month[:12]:
        text = text.replace('= "?"', f'= "{month.strftime("%B")}"', 1)
    path.write_text(text, "utf-8")
    assert is_true(books(rows, mapping=path))


def test_the_questions_come_together_and_their_options_answer_them(books, truth, is_true):
    months = truth.month.dt.strftime("%b %Y").str.replace("May", "maj")
    frame = truth.assign(month=months).set_axis(["Månad", "Köp", "Omsättning"], axis=1)
    with pytest.raises(OpenQuestions) as asked:
        books(frame)
    word, revenue = asked.value.questions
    assert word.key == ("words", "maj")
    told = books(frame, columns=[revenue.choices[0].typed, "orders=Köp"], settings="words.maj=May")
    assert is_true(told)


def test_a_role_that_repeats_is_added_up(books, truth, is_true):
    frame = truth[["month"]].assign(Kontant=truth.revenue - 50, Kort=50)
    assert is_true(books(frame, columns=["revenue=Kontant", "revenue=Kort"]), "revenue")


def test_suggest_takes_the_reading_options(saved, truth):
    path = saved(Leeds=rows_of(truth), York=rows_of(truth.assign(revenue=5)))
    mapping = sc.suggest(path, kind="books", sheet="York", columns={"orders": "none"})
    assert (mapping.sheet, mapping.questions) == ("York", ())
    assert mapping.columns == {"period": "month", "revenue": "revenue"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"columns": "profit=orders"}, "is no role"),
        ({"columns": "revenue"}, "as in revenue=Sales"),
        ({"columns": "revenue=Takings"}, 'no column of amounts is called "Takings"'),
        ({"settings": "year_end=13"}, "from 1 to 12"),
        ({"settings": "revenue_scale=0"}, "other than 0"),
        ({"settings": "colour=red"}, "not among the entries"),
        ({"mapping": {"kind": "log"}}, "not for the books"),
        ({"mapping": {"kind": "books", "columns": {"period": "Day"}}}, 'no period under "Day"'),
        ({"mapping": {"kind": "books", "columns": {"period": "month"}}}, "need orders or revenue"),
    ],
)
def test_a_wrong_option_or_mapping_is_refused(books, truth, given, message):
    with pytest.raises(sc.InputError, match=message):
        books(truth, **given)


def test_the_books_are_described_as_their_owner_knows_them(books):
    sales = books("Quarter,Orders,Sales (£)\n" + "".join(f"Q{q} 2023,{q},500\n" for q in (2, 3, 4)))
    assert sales.describe().endswith(
        "3 quarters, from April 2023 to December 2023. The latest 9 months had 9 orders, revenue "
        "of £1,500."
    )
