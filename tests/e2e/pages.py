"""What the report's tests share: one browser for a module, and the reading of a page and of a saved chart."""
import atexit
import base64
import functools
import json
import re
import zlib
from xml.etree import ElementTree

from browser import Browser
from campaigns import run, wait_until, write_campaign
from support import Case

OWN_ADDRESS = re.compile(r"file:.*\.html$|data:,$|about:")

# Every page of a table, as rows of text under their headings.
READ_TABLE = """(() => {
  const root = document.querySelector(arguments[0]), rows = [];
  const next = [...root.querySelectorAll(".pager button")].at(-1);
  const names = [...root.querySelectorAll("th")].map(th => th.textContent);
  for (;; next.click()) {
    for (const row of root.querySelectorAll("tbody tr"))
      rows.push(Object.fromEntries(names.map((name, i) => [name, row.cells[i].textContent])));
    if (!next || next.disabled) return rows;
  }
})()"""
# A chart's bars, without the legend's rounded squares: each one's tooltip and width.
BLOCKS = """[...document.querySelectorAll(`svg[aria-label="${arguments[0]}"] g > title + rect:not([rx])`)]
             .map(rect => [rect.previousSibling.textContent, rect.width.baseVal.value])"""
# The text that is drawn, without its tooltips.
LABELS = """[...document.querySelectorAll(arguments[0])].map(text =>
              [...text.childNodes].filter(node => node.nodeName !== "title").map(node => node.textContent).join(""))"""


def data_of(page):
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', page.read_text(), re.S)[1])


def unpack(packed):
    return json.loads(zlib.decompress(base64.b64decode(packed, validate=True)))


@functools.cache
def shared_browser():
    browser = Browser()
    atexit.register(browser.close)
    browser.driver.get("about:blank")
    browser.requests()
    return browser


class Page(Case):
    """After each test, no page may have written to the console or asked for anything but itself."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browser = shared_browser()

    @classmethod
    def campaign(cls, *lists, status=0, **keys):
        results = cls.new_path("results")
        run(write_campaign(results.parent, *lists, **keys), results, "--jobs", 2, status=status)
        return results

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual([url for url in self.browser.requests() if not OWN_ADDRESS.match(url)], [])

    def open(self, page, address="", width=1280):
        """Opens the view with everything unfolded, and returns its sections' names."""
        self.browser.resize(width)
        self.browser.open(page, address)
        self.browser.driver.execute_async_script("""
            const folds = [...document.querySelectorAll("details")];
            Promise.all(folds.map(fold => new Promise(opened => { fold.ontoggle = opened; fold.open = true; })))
              .then(() => arguments[0]());""")
        self.assertNotRegex(self.browser.evaluate("document.body.innerHTML"),
                            r"\b(NaN|undefined|null(?! outside| for)|Infinity|\[object)\b")
        return self.browser.evaluate("[...document.querySelectorAll('section')].map(section => section.id)")

    def click(self, selector):
        self.browser.evaluate("document.querySelector(arguments[0]).click()", selector)

    def text(self, selector):
        return "\n".join(self.browser.texts(selector))

    def labels(self, selector):
        return self.browser.evaluate(LABELS, selector)

    def tips(self, chart):
        return [tip for tip, _ in self.browser.evaluate(BLOCKS, chart)]

    def table(self, selector):
        return self.browser.evaluate(READ_TABLE, selector)

    def figures(self):
        return dict(zip(self.browser.texts("[data-figure] small"), self.browser.texts("[data-figure] b"), strict=True))

    def assert_shows(self, shown, exact):
        """A figure is the exact one, rounded to the digits that are shown."""
        figure = re.fullmatch(r"(-?[\d,]+(?:\.(\d+))?)([%×]?)", shown)
        if not figure or shown == exact:
            return self.assertEqual(shown, exact)
        self.assertAlmostEqual(float(figure[1].replace(",", "")), float(exact) * (100 if figure[3] == "%" else 1),
                               delta=0.5001 * 10 ** -len(figure[2] or ""))

    def save(self, section):
        """Saves the section's first chart, and returns the file's name and its texts."""
        directory = self.new_directory()
        self.browser.download_to(directory)
        self.click(f"{section} figure > button")
        wait_until(lambda: any(file.stat().st_size for file in directory.glob("*.svg")), "the chart is saved", 60)
        [file] = directory.glob("*.svg")
        texts = ElementTree.parse(file).iter("{http://www.w3.org/2000/svg}text")
        return file.name, ["".join(text.itertext()) for text in texts]
