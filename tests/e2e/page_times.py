"""For the benchmark: prints the seconds that Chromium takes to open a flame graph page, and to zoom into a box."""

import sys
import tempfile
import time

from browser import Browser


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def zoom(browser):
    graph = browser.bounds("#graph")
    browser.click(graph["left"] + graph["width"] / 2, graph["bottom"] - 38)
    browser.settle()
    assert "zoom" in browser.evaluate("location.hash")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        chromium = Browser(folder)
        try:
            print(seconds(lambda: chromium.open(sys.argv[1])), seconds(lambda: zoom(chromium)))
        finally:
            chromium.close()
