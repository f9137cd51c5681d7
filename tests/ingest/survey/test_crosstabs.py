"""A table of results reads as the people in it would."""

import csv

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.ingest.suggest.wording import wording_of

FIRST, LAST = "When did you first buy from us?", "When did you last buy from us?"
OFTEN = "How often do you shop with us?"
AGES = ["Under 1 year ago", "1-3 years ago", "Over 3 years ago"]
LASTS = ["In the last month", "1-12 months ago", "1-3 years ago", "Over 3 years ago"]
HABITS = ["Weekly", "Monthly", "A few times a year", "Less often"]
COUNTS = np.array([[30, 24, 10], [90, 56, 30], [0, 120, 40], [0, 0, 120]])
BASES = COUNTS.sum(0)


def people(down=LAST, labels=LASTS, counts=COUNTS):
    cells = [
        (row, age)
        for row, each in zip(labels, counts, strict=True)
        for age in np.repeat(AGES, each)
    ]
    return pd.DataFrame(cells, columns=[down, FIRST])


def shown(customers):
    table = sc.customer_table(customers).drop(columns="id")
    return table.sort_values(list(table)).reset_index(drop=True)


def lines(labels, *blocks):
    return [
        [label, *cells]
        for label, cells in zip(labels, np.column_stack(blocks).tolist(), strict=True)
    ]


def percents(shares):
    return np.vectorize("{:.1%}".format)(shares)


def interleaved(*tables):
    return [row for rows in zip(*tables, strict=True) for row in rows]


TOTALS = COUNTS.sum(1)
TABLES = {
    "agency": [
        [f"Table 7: Q2 {LAST} by Q1 {FIRST}"],
        ["Base: all customers"],
        [],
        ["", "Total", *AGES],
        ["Base", BASES.sum(), *BASES],
        *lines(LASTS, TOTALS, COUNTS),
        ["NET: in the last year", *COUNTS[:2].sum(keepdims=True)[0], *COUNTS[:2].sum(0)],
        ["Fieldwork: March"],
    ],
    "the other way round": [
        [f"{LAST} by {FIRST}"],
        ["", *LASTS, "Total"],
        *lines(AGES, COUNTS.T, BASES),
        ["Total", *TOTALS, BASES.sum()],
    ],
    "questions in the corner": [[f"{LAST} \\ {FIRST}", *AGES], *lines(LASTS, COUNTS)],
    "one question in the corner": [[LAST, *AGES], *lines(LASTS, COUNTS)],
    "no titles": [["", *LASTS], *lines(AGES, COUNTS.T)],
    "a banner of several questions": [
        [LAST],
        ["", "", "Gender", "", FIRST, "", ""],
        ["", "Total", "Female", "Male", *AGES],
        ["", "", "(A)", "(B)", "(C)", "(D)", "(E)"],
        ["Base", 520, 260, 260, *BASES],
        *interleaved(
            lines(
                LASTS, TOTALS, TOTALS // 2, TOTALS // 2, np.where(COUNTS, COUNTS.astype(str), "-")
            ),
            lines([""] * 4, *[percents(TOTALS / 520)] * 3, percents(COUNTS / BASES)),
            [["", "", "B", "", "DE", "", ""]] * 4,
        ),
    ],
    "column percentages": [
        [f"{LAST} by {FIRST}"],
        ["", *AGES],
        *lines(LASTS, percents(COUNTS / BASES)),
        ["Unweighted base", *BASES],
    ],
    "fractions under bases in the banner": [
        [f"{LAST} x {FIRST}"],
        ["", *(f"{age} (n={base})" for age, base in zip(AGES, BASES, strict=True))],
        *lines(LASTS, COUNTS / BASES),
    ],
    "row percentages": [
        [f"{FIRST} by {LAST}"],
        ["", "Base", *LASTS],
        *lines(AGES, BASES, percents((COUNTS / BASES).T)),
    ],
    "shares of everyone": [
        [f"{LAST} by {FIRST}"],
        ["", *AGES],
        *lines(LASTS, percents(COUNTS / 520)),
        ["n = 520"],
    ],
    "spss": [
        [f"{LAST} * {FIRST} Crosstabulation"],
        ["", "", "", FIRST, "", "", "Total"],
        ["", "", "", *AGES, ""],
        *interleaved(
            [
                [LAST * (row[0] == LASTS[0]), row[0], "Count", *row[1:]]
                for row in lines(LASTS, COUNTS, TOTALS)
            ],
            [
                ["", "", *row]
                for row in lines(["% within"] * 4, percents(COUNTS / BASES), percents(TOTALS / 520))
            ],
        ),
        ["Total", "", "Count", *BASES, 520],
    ],
    "counted rows": [
        [LAST, FIRST, "Count"],
        *([LASTS[i], AGES[j], n] for (i, j), n in np.ndenumerate(COUNTS)),
        ["Total", "", 520],
    ],
    "a pivot table with subtotals": [
        [LAST, FIRST, "n", "%"],
        *(
            row
            for last, counts in zip(LASTS, COUNTS, strict=True)
            for row in (
                *(
                    [last * (age == AGES[0]), age, n, n / 520]
                    for age, n in zip(AGES, counts, strict=True)
                ),
                [f"{last} Total", "", sum(counts), sum(counts) / 520],
            )
        ),
    ],
}
ONE_QUESTION = {
    "counts": [[OFTEN, "Frequency", "Percent"], *lines(HABITS, TOTALS, percents(TOTALS / 520))],
    "percentages": [[OFTEN], ["Base: 520"], ["", "%"], *lines(HABITS, 100 * TOTALS / 520)],
    "surveymonkey": [
        [f"Q3. {OFTEN}"],
        ["Answer Choices", "Responses", ""],
        *lines(HABITS, percents(TOTALS / 520), TOTALS),
        ["", "Answered", 520],
    ],
    "by region": [
        [OFTEN],
        ["", "All", "North", "South"],
        *lines(HABITS, TOTALS, COUNTS[:, 0], TOTALS - COUNTS[:, 0]),
    ],
}


@pytest.fixture
def written(tmp_path):
    def write(rows, suffix=".csv"):
        path, width = tmp_path / f"table{suffix}", max(map(len, rows))
        rows = [[*row, *[""] * (width - len(row))] for row in rows]
        if suffix == ".xlsx":
            options = {"options": {"strings_to_numbers": True}}
            pd.DataFrame(rows).to_excel(path, header=False, index=False, engine_kwargs=options)
        else:
            with path.open("w", newline="") as file:
                csv.writer(file).writerows(rows)
        return path

    return write


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("name", TABLES)
def test_a_crosstab_gives_a_row_for_each_person(written, name, suffix):
    read = sc.read(written(TABLES[name], suffix))
    pd.testing.assert_frame_equal(shown(read), shown(sc.read(people())))
    assert (read.audit.rows_read, read.audit.rows_used, len(set(read.id))) == (520, 520, 520)
    assert "520 people" in " ".join(read.audit.notes)


@pytest.mark.parametrize("name", ONE_QUESTION)
def test_one_questions_frequencies_are_read_too(written, name):
    expected = sc.read(people(OFTEN, HABITS)[[OFTEN]])
    pd.testing.assert_frame_equal(shown(sc.read(written(ONE_QUESTION[name]))), shown(expected))


def test_habits_may_be_crossed_with_how_long(written):
    read = sc.read(written([[f"{FIRST} by {OFTEN}"], ["", *AGES], *lines(HABITS, COUNTS)]))
    pd.testing.assert_frame_equal(shown(read), shown(sc.read(people(OFTEN, HABITS))))


def test_of_a_book_of_tables_the_fullest_is_read(written):
    others = [["Gender"], ["", "Total"], ["Female", 260], ["Male", 260], *ONE_QUESTION["by region"]]
    read = sc.read(written([*others, *TABLES["agency"]]))
    pd.testing.assert_frame_equal(shown(read), shown(sc.read(people())))
    assert "other tables are not used" in " ".join(read.audit.notes)


def test_a_mapping_says_which_table_is_read(written):
    path = written([*ONE_QUESTION["by region"], *TABLES["agency"]])
    mapping = sc.suggest(path).as_data()
    pd.testing.assert_frame_equal(shown(sc.read(path, mapping=mapping)), shown(sc.read(people())))
    columns = {"how_often": "habit", "respondents": "(people)"}
    other = sc.read(
        path, mapping={"kind": "survey", "crosstab": {"down": "habit"}, "columns": columns}
    )
    assert (len(other), other.has_pace.all()) == (520, True)


def test_weighted_counts_become_weights_on_those_who_answered(written):
    rows = [[OFTEN], ["", "Total"], ["Unweighted base", 100], ["Weighted base", 5200]]
    read = sc.read(written([*rows, *lines(HABITS, 10 * TOTALS)]))
    assert len(read) == pytest.approx(100, abs=2)
    by_habit = pd.Series(read.weight).groupby(-read.pace_min).sum()
    np.testing.assert_allclose(by_habit, TOTALS / 5.2)


def test_those_left_out_are_counted_in_people(left_out):
    frame = pd.DataFrame({OFTEN: ["Weekly", "Monthly", "Never"] * 2, "w": [1.5, 20, 30, 4, 5, 6]})
    read = sc.read(frame.assign(area=list("NNNSSS")), respondents_column="w", where="area=N")
    assert {why: len(rows) for why, rows in left_out(read).items()} == {
        "does not meet --where area=N": 15,
        "never bought": 30,
    }
    assert (read.weight.sum(), read.audit.never_bought, read.audit.rows_used) == (21.5, 30, 22)


def test_a_count_of_purchases_is_not_taken_for_people():
    frame = people().assign(Count=lambda f: np.where(f[LAST].isin(LASTS[:2]), 3, 0))
    read = sc.read(frame)
    assert (len(read), read.count_max.max()) == (520, 3)


def test_people_who_all_differ_over_many_questions_are_still_people():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"taste {n}": rng.choice(list("abcde"), 40) for n in range(9)})
    read = sc.read(frame.assign(last_purchase=LASTS[0], count=rng.integers(1, 9, 40)))
    assert (len(read), read.has_count.all()) == (40, True)


def test_counted_rows_may_be_divided_by_a_number():
    waves = [people().value_counts().reset_index().assign(wave=wave) for wave in (1, 2)]
    assert len(sc.read(pd.concat(waves))) == 1040


def test_a_small_table_that_could_be_either_is_asked_about():
    frame = pd.DataFrame({LAST: LASTS[0], FIRST: AGES, "count": [4, 12, 9]})
    with pytest.raises(sc.InputError, match=r"--respondents-column 3 +25 people"):
        sc.read(frame)
    assert [len(sc.read(frame, **{f"{o}_column": "count"})) for o in ("respondents", "count")] == [
        25,
        3,
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*TABLES["no titles"], ["Ages ago", 9, 9, 9, 9]], 'cannot read "Ages ago"'),
        ([*TABLES["no titles"][:-1], [AGES[2], 9, "#REF!", 9, 9]], '"#REF!" as a number'),
        (TABLES["column percentages"][:-1], "percentages, with no base"),
        ([[OFTEN, "Percent"], *lines(HABITS, percents(TOTALS / 520))], "percentages, with no base"),
        ([[OFTEN], ["", "Total"], ["Base", 300], *lines(HABITS, TOTALS)], "the base is 300"),
        ([[OFTEN, "Respondents"], *lines(HABITS, TOTALS * 10**5)], "from 1 to 2,000,000"),
        (
            [[OFTEN, "n"], *lines(HABITS, TOTALS), [OFTEN, "n"], *lines(HABITS, TOTALS + 9)],
            "could each",
        ),
    ],
)
def test_what_cannot_be_counted_is_refused(written, rows, message):
    with pytest.raises(sc.InputError, match=message):
        sc.read(written(rows))


def test_the_ids_of_a_long_list_are_not_read_as_a_table_s_labels():
    frame = people().assign(spend=20.5)
    frame.insert(0, "Respondent", [f"R{row}x" for row in range(len(frame))])
    before = wording_of.cache_info().misses
    assert len(sc.read(frame)) == len(frame)
    assert wording_of.cache_info().misses - before < len(frame) / 10
