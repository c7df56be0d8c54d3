"""Opens a page in Chromium."""

import json
import re
from pathlib import Path

from support.chromium import Chromium

SURVEY = """(selectors => {
  const pixels = (image) => {
    if (!image.naturalWidth) return null;
    const [width, height] = [image.naturalWidth, image.naturalHeight];
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const at = (x, y) => [...canvas.getImageData(x, y, 1, 1).data.slice(0, 3)];
    return {width, height, first: at(0, 0), last: at(width - 1, height - 1)};
  };
  const facts = {scripts: document.querySelectorAll("script:not([type])").length};
  for (const [name, selector] of Object.entries(selectors))
    facts[name] = [...document.querySelectorAll(selector)].map((node) => ({
      ...node.getBoundingClientRect().toJSON(), text: node.textContent,
      fill: getComputedStyle(node).fill, corners: node.points?.length,
      stroke: getComputedStyle(node).stroke, link: node.href, pixels: pixels(node)}));
  return JSON.stringify(facts);
})"""


def survey(path, **selectors):
    """For each selector, its nodes as laid out.

    The page must load nothing, and have no script but the one that its policy names.
    """
    page = Path(path).read_text()
    assert not re.search(r'\bsrc=(?!"data:)|href="(?!#|data:)|url\(|@import', page)
    with Chromium() as browser:
        browser.open(path, size=(780, 440))
        facts = json.loads(browser.evaluate(f"{SURVEY}({json.dumps(selectors)})"))
        assert (browser.requests, browser.complaints) == ([], [])
    assert facts["scripts"] == page.count("script-src 'sha256-")
    return facts
