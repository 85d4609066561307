"""Take the README's pictures from `frontdesk demo`: python -m tests.screenshots"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.page.looking import plot
from tests.support.chat import PHONE, QUIET, Chat
from tests.support.processes import FRONTDESK, Process
from tests.support.programs import require, reserved_port

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SCREENS = {
    "offer.png": {"viewport": {"width": 1280, "height": 1170}, "color_scheme": "light"},
    "phone.png": PHONE | {"color_scheme": "dark"},
}
SHOW = "element => element.closest('[data-step-type]').scrollIntoView({ block: 'start' })"


def photograph(chat, path):
    chat.ask("I need 10,000 for a car")
    chat.pick("24 months")
    expect(chat.option("Accept the offer")).to_be_enabled()
    plot(chat, "Repayment chart")
    chat.composer.blur()
    chat.page.mouse.move(0, 0)
    chat.conversation.get_by_role("region", name="Your offer").evaluate(SHOW)
    # The button that leads to the end of the conversation would cover the chart.
    chat.page.screenshot(
        path=path, animations="disabled", style="button:has(.lucide-arrow-down) { display: none }"
    )


def main():
    with tempfile.TemporaryDirectory() as folder, reserved_port() as port:
        url = f"http://localhost:{port}"
        command = [FRONTDESK, "demo", "--no-browser", "--port", port, "--data-dir", folder]
        demo = Process(command, {}, probe=f"{url}/readyz", log_file=Path(folder, "demo.log"))
        with demo, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=require("chromium"), args=QUIET)
            for name, screen in SCREENS.items():
                photograph(Chat(browser.new_page(**screen), url).sign_in(), IMAGES / name)
                print(IMAGES / name)
            demo.stop()


if __name__ == "__main__":
    main()
