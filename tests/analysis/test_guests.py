import surveyclv as sc
from surveyclv.simulation import order_log, simulate_population


def test_the_whole_business_says_what_share_of_it_guests_leave_out():
    log = order_log(simulate_population(300))
    is_guest = log.customer_id % 5 < 2
    log["customer_id"] = log.customer_id.mask(is_guest)
    analysis = sc.analyse(log, model="pareto-nbd")
    (note,) = analysis.valuation.notes
    assert f"guests, who placed {is_guest.mean():.0%} of the orders" in note
    assert note in analysis.notes
