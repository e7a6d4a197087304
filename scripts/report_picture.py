"""Write docs/report.png: the top of a benchmark's report, down to the end of its charts.

The examples further down quote the data, so they stay out. It needs Chromium on PATH.
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 1200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="a report.html")
    parser.add_argument(
        "--output", type=Path, default=Path(__file__).parents[1] / "docs/report.png"
    )
    options = parser.parse_args()
    with sync_playwright() as playwright:
        # Grey edges on the letters look right at any scale, and compress better than coloured ones.
        flags = ["--disable-lcd-text", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": WIDTH, "height": 600})
        page.goto(options.report.resolve().as_uri())
        bottom = page.locator("#charts").evaluate("charts => charts.getBoundingClientRect().bottom")
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 24}
        page.screenshot(path=options.output, full_page=True, clip=clip)
    print(f"{options.output}: {options.output.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
