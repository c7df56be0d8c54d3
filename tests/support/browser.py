"""Opens a page in Chromium."""

import html
import json
import re
from pathlib import Path

from support.harness import execute

SCRIPT = """<script>addEventListener("load", () => {
  const pixels = (image) => {
    if (!image.naturalWidth) return null;
    const [width, height] = [image.naturalWidth, image.naturalHeight];
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const at = (x, y) => [...canvas.getImageData(x, y, 1, 1).data.slice(0, 3)];
    return {width, height, first: at(0, 0), last: at(width - 1, height - 1)};
  };
  const facts = {loaded: performance.getEntriesByType("resource").length,
                 scripts: document.scripts.length};
  for (const [name, selector] of Object.entries(SELECTORS))
    facts[name] = [...document.querySelectorAll(selector)].map((node) => ({
      ...node.getBoundingClientRect().toJSON(), text: node.textContent,
      fill: getComputedStyle(node).fill, corners: node.points?.length,
      stroke: getComputedStyle(node).stroke, link: node.href, pixels: pixels(node)}));
  document.body.textContent = JSON.stringify(facts);
});</script>"""


def survey(path, **selectors):
    """For each selector, its nodes as laid out. The page must load nothing and have no script."""
    page = Path(path).read_text()
    assert not re.search(r'\bsrc=(?!"data:)|href="(?!#|data:)|url\(|@import', page)
    Path("surveyed.html").write_text(page + SCRIPT.replace("SELECTORS", json.dumps(selectors)))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--user-data-dir=profile", "--dump-dom", Path("surveyed.html").resolve().as_uri()]
    dom = execute("env", "-u", "TMPDIR", "chromium", *flags).stdout
    facts = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert (facts["loaded"], facts["scripts"]) == (0, 1)
    return facts
