"""What a person does in the text view."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MIDDLE_OF = """(wanted) => {
  const paragraph = [...document.querySelectorAll("#text p")].find((p) => p.textContent.includes(wanted));
  paragraph.scrollIntoView({ block: "nearest" });
  let index = paragraph.textContent.indexOf(wanted) + wanted.length - 1;
  const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && index >= walker.currentNode.length) index -= walker.currentNode.length;
  const range = document.createRange();
  range.setStart(walker.currentNode, index);
  range.setEnd(walker.currentNode, index + 1);
  const box = range.getBoundingClientRect();
  return [box.left + box.width / 2, box.top + box.height / 2];
}"""


def ready(page, url=None):
    if url:
        page.goto(url)
    page.wait_for_selector("body[data-ready]")
    return page


def point_of(page, characters):
    """The middle of the last of these characters, where they first occur."""
    return page.evaluate(MIDDLE_OF, characters)


def click(page, *places):
    for characters in places:
        page.mouse.click(*point_of(page, characters))


def look(page):
    """Take the moment that tells a second click or key on the same spot from the first one's double."""
    page.wait_for_timeout(550)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def status(page, text):
    expect(page.locator("#status")).to_contain_text(text)


def serious_violations(page):
    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], [node["target"] for node in found["nodes"][:3]])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]
