import json
import os
import shutil
from pathlib import Path

import pytest

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync --window-size=1100,900"
)


@pytest.fixture
def browser(tmp_path):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}"]:
        options.add_argument(flag)
    if as_root:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Given the driver's path, Selenium downloads nothing.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def requests_of(browser, address):
    events = (json.loads(entry["message"])["message"] for entry in browser.get_log("performance"))
    sent = (event["params"] for event in events if event["method"] == "Network.requestWillBeSent")
    return [request["request"]["url"] for request in sent if request["documentURL"] == address]


def test_the_page_works_alone_in_a_browser(browser, store, command):
    from selenium.webdriver import Keys
    from selenium.webdriver.support.wait import WebDriverWait

    name = "<script>console.error(1)</script>"
    player = {"kind": "kernel-perceptron", "name": name, "kernel": {"kind": "gaussian"}}
    game = {"kind": "classification"}
    run = store(rounds=20, game=game, players=[player], adversaries=[{"kind": "circles"}])
    assert command("report", "out") == 0
    address = Path("out/report.html").rename("alone.html").resolve().as_uri()
    browser.get(address)

    def find(selector):
        return browser.find_element("css selector", selector)

    def shown():
        """The round named, and the points, mistakes and boundaries that are on the screen."""
        counts = browser.execute_script(
            "return arguments[0].map(selector => [...document.querySelectorAll(selector)]"
            ".filter(shape => shape.getClientRects().length).length)",
            [".board use:not(.mistake)", ".board .mistake", ".board [data-only]"],
        )
        return find("output").text.partition(":")[0], *counts

    mistakes = run.matches[0].losses.cumsum()
    assert find("td").text == name
    assert shown() == ("After 20 rounds", 20, mistakes[19], 1)
    find("input").send_keys(Keys.HOME)
    assert shown() == ("After 1 round", 1, 1, 1)
    find("input").send_keys(Keys.RIGHT * 6)
    assert shown() == ("After 7 rounds", 7, mistakes[6], 1)
    find("input").send_keys(Keys.END, Keys.LEFT * 2)
    find("button").click()
    WebDriverWait(browser, 60, 0.1).until(lambda _: find("button").text == "Play")
    assert shown() == ("After 20 rounds", 20, mistakes[19], 1)

    widths = browser.execute_script("return [...document.images].map(i => i.naturalWidth)")
    assert min(widths) > 0
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    assert browser.get_log("browser") == []
    fetched = requests_of(browser, address)
    assert [url for url in fetched if not url.startswith("data:")] == [address]
