import numpy as np
import pandas as pd
import pytest

import surveyclv as sc

SUMMARY = "id,x,t_x,T\na,2,38,40\nb,0,0,10\n"


def test_t_x_counts_from_the_first_purchase(save):
    customers = sc.read(save(SUMMARY), unit="week")
    assert customers.first_min.tolist() == customers.first_max.tolist() == [280, 70]
    assert customers.last_min.tolist() == customers.last_max.tolist() == [14, 70]
    assert customers.count_min.tolist() == [3, 1]
    assert customers.repeat.tolist() == [1, 0]


def test_the_unit_is_never_guessed(save):
    with pytest.raises(sc.InputError, match=r"--unit day .*\n +--unit week .*40 weeks\n"):
        sc.read(save(SUMMARY))


@pytest.mark.parametrize(("unit", "days"), [("day", 1), ("Weeks", 7), ("month", 365.25 / 12)])
def test_times_become_days(save, unit, days):
    assert sc.read(save(SUMMARY), unit=unit).first_min[0] == 40 * days


def test_lifetimes_frame_is_read_as_it_is():
    frame = pd.DataFrame(
        {"frequency": [2.0, 0], "recency": [38.0, 0], "T": [40.0, 10], "monetary_value": [25.5, 0]},
        index=pd.Index([17, 4], name="customer_id"),
    )
    customers = sc.read(frame, unit="week")
    assert (customers.id.tolist(), customers.last_min.tolist()) == ([17, 4], [14, 70])
    np.testing.assert_array_equal(customers.spend_min, [25.5, np.nan])


def test_time_since_the_last_purchase_is_not_taken_for_t_x(save):
    with pytest.raises(sc.InputError, match=r"x is 0 but t_x .*\(row 3\).*has t_x = 38") as refusal:
        sc.read(save("frequency,recency,T\n2,2,40\n0,10,10\n"), unit="week")
    assert "recency" not in str(refusal.value)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c,1,41,40", "t_x is greater than T"),
        ("c,1.5,3,40", "x is not a whole number"),
        ("c,1,0,40.5", "x is above 0 but t_x is 0"),
        ("c,-1,3,40", "column x: a value is negative"),
        ("c,1,,40", "column t_x: a value is missing"),
        ("c,1,3,inf", 'cannot read "inf" as a number'),
        ("c,1,3,99999", "T is more than 200 years"),
        ("a,1,3,40", "an ID occurs more than once"),
    ],
)
def test_an_impossible_row_is_refused_by_number(save, row, message):
    with pytest.raises(sc.InputError, match=rf"{message} \(row 4\)"):
        sc.read(save(f"{SUMMARY}{row}\n"), unit="week")


def test_all_problems_are_named_at_once(save):
    with pytest.raises(
        sc.InputError, match=r"(?s)greater than T \(row 4\).*whole number \(row 5\)"
    ):
        sc.read(save(f"{SUMMARY}c,1,41,40\nd,1.5,3,40\n"), unit="week")


def test_without_x_there_is_no_count(save):
    customers = sc.read(save("t_x,T\n38,40\n0,10\n"), unit="week")
    assert not customers.has_count.any()
    assert customers.id.tolist() == [2, 3]


def test_unseen_is_the_age_at_which_records_begin(save):
    customers = sc.read(save("x,t_x,T,unseen\n2,38,40,30\n0,0,40,30\n1,5,40,\n"), unit="day")
    assert customers.counted_days.tolist() == [10, 10, np.inf]
    assert customers.count_min.tolist() == [2, 0, 2]
    assert (customers.last_min[1], customers.last_max[1]) == (10, np.inf)


def test_weights_and_segments(save):
    path = save("x,t_x,T,weight,shop\n2,38,40,1.5,North\n0,0,10,0,North\n0,0,9,2,\n")
    customers = sc.read(path, unit="week", by="shop")
    assert (customers.weight.tolist(), customers.segment.tolist()) == (
        [1.5, 2],
        ["North", "(blank)"],
    )
    assert [(g.reason, g.rows.tolist()) for g in customers.audit.left_out] == [
        ("weight of zero", [3])
    ]
    with pytest.raises(sc.InputError, match=r"weight is missing or negative \(row 2\)"):
        sc.read(save("x,t_x,T,weight\n2,38,40,-1\n"), unit="week")


def test_an_absurd_count_is_refused_with_its_row():
    with pytest.raises(sc.InputError, match=r"too large to be a count \(row 1\)"):
        sc.read(pd.DataFrame({"x": [1e23], "t_x": [1], "T": [2]}), unit="week")


def test_a_repeat_within_the_first_whole_month_is_allowed(save):
    read = sc.read(save(f"{SUMMARY}c,1,0,4\n"), unit="month")
    assert (read.repeat[2], read.last_min[2] / read.first_min[2]) == (1, 3.5 / 4)


def test_btydplus_gives_the_sum_of_the_repeat_purchases(save):
    read = sc.read(
        save("cust,x,t.x,sales,sales.x,T.cal\nk1,2,9,70,50,12\nk2,0,0,9,0,5\n"), unit="week"
    )
    assert read.id.tolist() == ["k1", "k2"]
    np.testing.assert_array_equal(read.spend_min, [25, np.nan])


@pytest.fixture
def rfm():
    orders = np.arange(1, 21)
    recency = np.where(orders > 1, 10 + orders, 500)
    return pd.DataFrame({"recency": recency, "frequency": orders, "T": 500})


@pytest.mark.parametrize("columns", [["recency", "frequency", "T"], ["recency", "frequency"]])
def test_an_rfm_table_is_not_taken_for_lifetimes(rfm, columns):
    with pytest.raises(sc.InputError, match=r"(?s)--kind rfm.*--kind summary"):
        sc.read(rfm[columns], unit="day")
    read = sc.read(rfm[columns], unit="day", kind="rfm")
    assert (read.last_min.tolist(), read.count_max.tolist()) == (
        rfm.recency.tolist(),
        rfm.frequency.tolist(),
    )
    assert ((read.first_min <= 500) & (read.first_max >= 500)).all()


@pytest.mark.parametrize("is_total", [True, False])
def test_the_data_show_whether_monetary_value_is_a_total(rfm, is_total):
    frame = rfm.assign(monetary=30 * rfm.frequency**is_total)
    assert set(sc.read(frame, unit="day", kind="rfm").spend_min) == {30}


def test_rfm_scores_are_refused():
    scores = pd.DataFrame({"recency": [1, 2, 3, 4, 5] * 5, "frequency": [2, 3, 4, 5, 1] * 5})
    with pytest.raises(sc.InputError, match="look like scores"):
        sc.read(scores, unit="day", kind="rfm")


@pytest.mark.parametrize(
    ("headings", "top"), [(["Recency", "Frequency", "Monetary"], 10), (["R_Score", "F_Score"], 5)]
)
def test_rfm_scores_are_refused_before_any_option_is_asked_for(headings, top):
    with pytest.raises(sc.InputError, match="look like scores"):
        sc.read(pd.DataFrame(dict.fromkeys(headings, np.arange(30) % top + 1)))


def test_headings_may_give_the_unit(save):
    customers = sc.read(save(SUMMARY.replace("x,t_x,T", "frequency,recency_weeks,T_weeks")))
    assert customers.last_min.tolist() == [14, 70]
    with pytest.raises(sc.InputError, match="--unit"):
        sc.read(save(SUMMARY.replace("t_x,T", "t_x_days,T_weeks")))


def test_a_recency_of_0_for_one_time_buyers_is_no_time_since_the_last_purchase():
    x = np.arange(40) % 3
    with pytest.raises(sc.InputError, match="--kind summary"):
        sc.read(pd.DataFrame({"frequency": x, "recency_days": 30 * x, "age": 100}))


@pytest.mark.parametrize("has_first", [False, True])
def test_a_total_in_place_of_the_mean_is_divided(has_first):
    x = np.arange(40) % 8
    totals = 25.0 * (x + has_first)
    table = pd.DataFrame({"x": x, "t_x": 4 * x, "T": 40, "monetary_value": totals})
    assert (sc.read(table, unit="week").spend_min[x > 0] == 25).all()
    assert (sc.read(table, unit="week", accept="amounts").spend_min == totals)[x > 0].all()


@pytest.fixture
def grouped():
    rows = [(x, t_x, T) for T in (4, 8, 12, 16) for t_x in range(1, T) for x in (1, 2)]
    table = pd.DataFrame([(0, 0, 4), (0, 0, 8), *rows], columns=["frequency", "recency", "T"])
    return table.assign(n_custs=1 + table.index % 5)


def test_a_row_may_stand_for_several_customers(grouped):
    one_each = grouped.loc[grouped.index.repeat(grouped.n_custs)].drop(columns="n_custs")
    read, twin = sc.read(grouped, unit="week"), sc.read(one_each, unit="week")
    pd.testing.assert_frame_equal(
        sc.customer_table(read), sc.customer_table(twin), check_dtype=False
    )
    assert read.audit.totals == {
        "customers": len(one_each),
        "orders": (one_each.frequency + 1).sum(),
    }


@pytest.mark.parametrize("heading", ["Antal", "weights"])
def test_a_count_under_another_heading_is_asked_about(grouped, heading):
    table = grouped.rename(columns={"n_custs": heading})
    with pytest.raises(sc.InputError, match=rf'--column "people={heading}" +customers \+19\d%'):
        sc.read(table, unit="week")
    read = sc.read(table, unit="week", columns={"people": heading})
    assert (len(read), set(read.weight)) == (grouped.n_custs.sum(), {1})
    assert len(sc.read(table, unit="week", columns={"people": "none"})) == len(table)
    assert len(sc.read(pd.concat([table, table[:1]]), unit="week")) == len(table) + 1


def test_a_row_that_stands_for_nobody_is_accounted_for(grouped):
    grouped.loc[0, "n_custs"] = 0
    audit = sc.read(grouped, unit="week").audit
    assert [(g.reason, g.rows.tolist()) for g in audit.left_out] == [("stands for nobody", [1])]
    with pytest.raises(sc.InputError, match="no number of people"):
        sc.read(grouped.assign(n_custs=1.5), unit="week")


def test_money_that_a_few_rows_cannot_explain_is_asked_about(rfm):
    table = rfm[:4].assign(monetary=120)
    with pytest.raises(sc.InputError, match=r"--spend-is mean +money \+150%"):
        sc.read(table, unit="day", kind="rfm")
    read = sc.read(table, unit="day", kind="rfm", spend_is="total")
    assert read.spend_min.tolist() == [120, 60, 40, 30]


def test_every_question_comes_at_once_and_any_role_can_be_named():
    table = pd.DataFrame({"köp": [2, 0], "sist": [38, 0], "ålder": [40, 10], "kr": [9, 0]})
    with pytest.raises(sc.InputError, match=r"(?s)3 questions.*--t-x-column sist.*--unit"):
        sc.read(table, kind="summary")
    columns = {"x": "köp", "t_x": "sist", "T": "ålder"}
    read = sc.read(table, columns=columns, unit="week")
    assert read.last_min.tolist() == [14, 70]
    assert 'If "kr" should be, give --spend-column' in read.audit.notes[0]


def test_a_summary_in_two_currencies_is_refused(save):
    path = save("x,t_x,T,spend,currency\n2,38,40,9,£\n1,3,10,900,JPY\n")
    with pytest.raises(sc.InputError, match="more than one currency"):
        sc.read(path, unit="week")
    assert len(sc.read(path, unit="week", where="currency=£")) == 1


def test_headings_may_explain_their_symbols(save):
    headings = "id,Repeats (x),Weeks to the last (t_x),Weeks known (T),Avg spend"
    customers = sc.read(save(f"{headings}\na,2,38,40,15\nb,0,0,10,\n"))
    assert customers.first_min.tolist() == [280, 70]
    assert (customers.count_min[0], customers.spend_min[0]) == (3, 15)


def test_repeats_and_money_are_found_by_their_words(save):
    table = "repeat_purchases,t_x,T,avg_repeat_order_value\n2,38,40,15\n0,0,10,\n"
    customers = sc.read(save(table), unit="week")
    assert (customers.count_min[0], customers.spend_min[0]) == (3, 15)


def test_money_under_an_unknown_heading_is_asked_about(save):
    with pytest.raises(sc.InputError, match='--spend-column "Holdout revenue"'):
        sc.read(save("x,t_x,T,Holdout revenue\n2,38,40,15\n0,0,10,0\n"), unit="week")


def test_an_rfm_table_is_recognised_in_a_workbook_too(tmp_path):
    days = np.arange(30, 60)
    table = pd.DataFrame({"Recency": days, "Frequency": days % 7 + 1, "Monetary": 2.5 * days})
    table.to_excel(path := tmp_path / "rfm.xlsx", index=False)
    with pytest.raises(sc.InputError, match="--kind rfm"):
        sc.read(path)
