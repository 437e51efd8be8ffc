"""Headless Chromium, for the tests and the benchmark of the report. It opens files only."""
import json
import os
import shutil
from urllib.parse import quote

from support import require

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,900"]


def run_address(benchmark, machine):
    """As the page links to a run."""
    return "#" + "/".join(quote(name, safe="!*'()") for name in (benchmark, machine))


class Browser:
    def __init__(self):
        require("chromium", "chromedriver", modules=["selenium"])
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service

        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def download_to(self, directory):
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(directory)})

    def close(self):
        self.driver.quit()

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def await_view(self, address):
        """Returns the milliseconds from the start of the navigation until the view had been painted."""
        return self.driver.execute_async_script("""
            const [address, done] = arguments;
            (function check() {
              if (document.body.dataset.view !== address) setTimeout(check, 5);
              else requestAnimationFrame(() => setTimeout(() => done(performance.now())));
            })();""", address)

    def open(self, path, address=""):
        self.driver.get("about:blank")
        self.driver.get(path.resolve().as_uri() + address)
        return self.await_view(address)

    def resize(self, width):
        """For the pages that are opened from now on."""
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})

    def find(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def complaints(self):
        """What the console has shown since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """The addresses that pages have asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
