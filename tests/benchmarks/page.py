"""Time the page from a dropped file to its reading, in Chromium, and print the ratios as Markdown.

python -m tests.benchmarks.page [--seed N]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks import workloads
from tests.benchmarks.measure import python

# Seconds between opening the page and dropping the first file, as a quick user would.
_CHOOSING = 5
_STARTS = 3


@contextmanager
def new_page(browser):
    """A page of a server that has only just started."""
    command = [sys.executable, "-m", "surveyclv", "app", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            with browser.new_page() as page:
                page.goto(server.stdout.readline().decode().strip())
                yield page
        finally:
            server.terminate()


def to_reading(page, path):
    """Seconds from giving a file until its totals are drawn, with a click on Next at once."""
    start = time.perf_counter()
    page.set_input_files("#file-data", path)
    # A locator would wait in steps of up to half a second.
    page.wait_for_function(
        "name => document.querySelector('.filled')?.textContent.includes(name)", arg=path.name
    )
    page.evaluate("document.querySelector('.onward .primary').click()")
    page.wait_for_function("() => document.querySelector('.totals li')")
    seconds = time.perf_counter() - start
    page.get_by_role("link", name="Back").click()
    page.wait_for_url("**/files")
    return seconds


def drops(browser, path):
    """The times of a new server's first file, and of the same under another name."""
    with new_page(browser) as page:
        time.sleep(_CHOOSING)
        return [to_reading(page, each) for each in (path, shutil.copy(path, path.with_stem("b")))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    business = workloads.business(parser.parse_args().seed)
    tables = {
        "2,000 responses": workloads.survey(2000, business, "ordinary"),
        "50,000 orders": workloads.log(50_000, business),
    }
    imports = python("-c", "import pandas, scipy.optimize, openpyxl").seconds
    print(
        "| from a dropped file to its reading | surveyclv | the import | ratio |\n|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for label, table in tables.items():
            table.to_csv(path := Path(folder, "first.csv"), index=False)
            runs = [drops(browser, path) for _ in range(_STARTS)]
            for which, times in zip(("first", "next"), zip(*runs, strict=True), strict=True):
                best = min(times)
                ratio = f"{best / imports:.2f}×"
                print(
                    f"| {label}, {which} file | {best:.3g} s | {imports:.3g} s | {ratio} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
