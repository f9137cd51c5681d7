"""The page as a person uses it, in Chromium. Every file here is simulated."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright

from surveyclv.simulation import (
    Business,
    order_log,
    simulate_panel,
    simulate_population,
    simulate_survey,
)

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("SURVEYCLV_BROWSER")), reason="Chromium is not installed"
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "SURVEYCLV_BROWSER is set, but Chromium is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, errors, addresses = browser.new_page(), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
    page.goto(server.address)
    yield page
    page.close()
    assert not errors
    assert all(each.startswith(f"http://127.0.0.1:{server.port}/") for each in addresses)


def give(page, slot, name, table=None):
    if table is not None:
        table.to_csv(name, index=False)
    page.set_input_files(f"#file-{slot}", name)
    expect(page.locator(f".filled[data-slot={slot}]")).to_contain_text(name)


def follow(page, link):
    """Go to another step, which must name no flag and fit a narrow window."""
    with page.expect_navigation():
        page.get_by_role("link", name=link).first.click()
    page.locator("main:not([data-step])").wait_for()
    assert not re.search(r"--[a-z]|`", page.locator("main").text_content())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def type_in(page, label, text):
    page.get_by_label(label, exact=True).first.fill(text)
    page.keyboard.press("Tab")


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    started.value.save_as(started.value.suggested_filename)
    return started.value.suggested_filename


def repeated(page, cli, *more):
    """Run the command that the page gives, and return its JSON."""
    program, *arguments = shlex.split(Path(download(page, "The command that repeats")).read_text())
    run = cli(*arguments, *more, "--json")
    assert (program, run.code) == ("surveyclv", 0), run.err
    return json.loads(run.out)


def rows_of(page):
    return [" ".join(row.split()) for row in page.locator(".card, .report tr").all_text_contents()]


def test_a_survey_with_books_gives_the_commands_figures(browser, page, cli, tmp_path):
    customers = simulate_population(3000)
    orders = order_log(customers)
    books = orders.groupby(orders["date"].astype(str).str[:7])["amount"].sum()[-24:]
    give(page, "data", "answers.csv", simulate_survey(customers, "minimal", 300).table())
    give(page, "books", "books.csv", pd.DataFrame({"Month": books.index, "Revenue": books.values}))
    follow(page, "Next")
    expect(page.locator("#read-data .totals")).to_contain_text("300 of 300 rows used")
    expect(page.locator("#read-books")).to_contain_text(f"{books[-12:].sum():,.0f}")
    follow(page, "Next")
    type_in(page, "Spend on one purchase", "£35")
    page.get_by_label("Margin").fill("40")
    page.reload()
    expect(page.get_by_label("Spend on one purchase")).to_have_value("£35")
    follow(page, "See the result")
    expect(page.get_by_label("Margin")).to_have_value("40")

    type_in(page, "Discount rate", "0.5")
    expect(page.locator(".question")).to_contain_text("type 0.5% with its sign")
    type_in(page, "Discount rate", "15")
    type_in(page, "Cost of winning a customer", "20")
    expect(page.locator(".cards").first).to_contain_text("Payback on a cost of £20")
    shown, figures = rows_of(page), repeated(page, cli, "-o", "again.html")
    assert (figures["assumptions"]["margin"], figures["assumptions"]["discount"]) == (0.4, 0.15)
    scores = pd.read_csv(download(page, "scores"))
    total = (scores["clv"] * scores["weight"]).sum()
    assert total == pytest.approx(figures["total"]["clv"]["estimate"], rel=1e-4)
    with browser.new_page() as saved:
        saved.goto((tmp_path / "again.html").as_uri())
        assert len(shown) > 30
        assert set(shown) <= set(rows_of(saved))


def test_a_log_waits_for_its_question_and_the_reading_is_used_again(page):
    orders = order_log(simulate_population(200)).rename(columns={"amount": "Price"})
    orders["Bottles"] = orders.index % 4 + 1
    give(page, "data", "orders.csv", orders)
    follow(page, "Next")
    expect(page.locator(".question")).to_contain_text("Bottles")
    expect(page.get_by_role("link", name="Next")).to_have_count(0)
    page.get_by_role("button", name="use “Bottles”").press("Enter")
    totals = page.locator(".totals")
    expect(totals).to_contain_text("200 customers")
    with_bottles, reading = totals.inner_text(), download(page, "Save this reading")
    page.get_by_label("Quantity", exact=True).select_option(label="None")
    expect(totals).not_to_have_text(with_bottles, use_inner_text=True)

    follow(page, "Your files")
    give(page, "data", "february.csv", orders)
    give(page, "mapping", reading)
    follow(page, "Next")
    expect(totals).to_have_text(with_bottles, use_inner_text=True)
    follow(page, "The result")
    rows = load_workbook(download(page, "Excel workbook"))["Customers"].values
    assert set(orders["customer_id"].astype(str)) <= {str(cell) for row in rows for cell in row}
    assert download(page, "PowerPoint slide") == "february_clv.pptx"


def test_a_brand_grid_values_every_brand_at_the_margin(page, cli):
    keen = simulate_population(300, Business.like_cdnow(r=1.5, alpha=5), 1)
    panel = simulate_panel({"Acme": simulate_population(400), "Keen": keen}, 800, "minimal")
    give(page, "data", "panel.csv", panel)
    follow(page, "Next")
    expect(page.locator(".totals")).to_contain_text("300 customers: Keen")
    follow(page, "Next")
    page.get_by_label("Your brand").select_option("Acme")
    type_in(page, "Spend on one purchase", "£100")
    type_in(page, "Margin", "25")
    follow(page, "See the result")
    rival = page.locator("#brands tr", has_text="Keen").first.locator("td").nth(1).inner_text()
    value = repeated(page, cli, "-o", "again.xlsx")["brands"]["Keen"]["new_customer"]["value_5y"]
    assert float(re.sub("[£,]", "", rival)) == float(f"{value['estimate']:.2g}")


def test_a_bad_file_is_named_and_can_be_replaced(page, tmp_path):
    (tmp_path / "scan.csv").write_bytes(b"%PDF-1.4\n" + bytes(range(256)))
    give(page, "data", "scan.csv")
    follow(page, "Next")
    expect(page.locator(".question")).to_contain_text("scan.csv is a PDF document")
    follow(page, "The result")
    expect(page.locator(".question")).to_contain_text("scan.csv is a PDF document")
    follow(page, "Your files")
    give(page, "data", "orders.csv", order_log(simulate_population(50)))
    follow(page, "Next")
    expect(page.locator(".totals")).to_contain_text("50 customers")


def test_an_examples_files_never_join_the_users(page):
    with page.expect_navigation():
        page.get_by_role("button", name="An order log, with a plan").click()
    expect(page.locator("#read-targets")).to_contain_text("simulated_plan.csv")
    follow(page, "Your files")
    give(page, "data", "orders.csv", order_log(simulate_population(50)))
    expect(page.locator(".filled")).to_have_count(1)


def test_someone_with_no_survey_gets_one_and_its_size(page, cli, tmp_path):
    follow(page, "Get a questionnaire")
    expect(page.locator(".totals")).to_contain_text(re.compile(r"\d+ for a new customer's value"))
    type_in(page, "Name", "Acme")
    text = (tmp_path / download(page, "Download the questionnaire")).read_text(encoding="utf-8")
    assert "When did you last buy from Acme?" in text
