"""What the page's tests measure, beyond what roles and names can say."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.support.waiting import until

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
AXE = """async (tags) => {
  const ending = document.getAnimations().filter((a) => a.effect.getTiming().iterations < Infinity);
  await Promise.allSettled(ending.map((animation) => animation.finished));
  const { violations } = await axe.run({ runOnly: tags, resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}"""


def serious_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)  # the page's policy would refuse a script element
    return page.evaluate(AXE, WCAG)


def plot(chat, name):
    picture = chat.conversation.get_by_role("img", name=name, exact=True)
    expect(picture.locator(".trace").first).to_be_attached()
    return picture


def plot_area(chat, name):
    return plot(chat, name).locator(".nsewdrag").first


def hover_text(chat, name, x=0.5, y=0.9):
    """What the chart says when the pointer is at these fractions of its plot area."""
    area, label = plot_area(chat, name), plot(chat, name).locator(".hoverlayer")

    def point():
        box = area.bounding_box()
        area.hover(position={"x": box["width"] * x, "y": box["height"] * y}, force=True)
        return label.text_content()

    return until(point)


def has_focus(control):
    return control.evaluate_all("all => all.includes(document.activeElement)")


def tab_to(control, key="Tab"):
    """Reach a control by the keyboard alone."""
    expect(control).to_be_enabled()
    for _ in range(80):
        if has_focus(control):
            return
        control.page.keyboard.press(key)
    raise AssertionError(f"{key} never reaches {control}")


def press(control, reach_by="Tab"):
    tab_to(control, reach_by)
    control.page.keyboard.press("Enter")


def overflows_sideways(chat):
    return chat.conversation.evaluate("region => region.scrollWidth > region.clientWidth")
