"""A real `stepdown web`, and Chromium to look at it."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def serving(*arguments, port=0, cwd=None):
    """Gives the address that it prints."""
    words = [*map(str, arguments), "--port", str(port), "--no-browser"]
    command = [sys.executable, "-m", "stepdown", "web", *words]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=None, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


class Bench:
    """The page, by the names that a screen reader would give its parts."""

    def __init__(self, page):
        self.page = page
        self.editor = page.locator(".cm-content")
        self.console = page.get_by_role("log", name="Console")
        self.status = page.locator("footer").get_by_role("status")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).first.select_option(label=option)

    def pane(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def line(self, text):
        return self.editor.locator(".cm-line", has_text=text).first

    def open_example(self, title):
        self.press("Examples")
        self.page.get_by_role("dialog").get_by_role("button", name=title).click()

    def open_file(self, path, *others):
        self.press("Files")
        self.page.get_by_role("dialog").get_by_role("button", name=path, exact=True).click()
        self.page.get_by_role("textbox", name=f"Source of {path}").wait_for()
        for other in others:
            self.press("Files", f"Add {other} to the program", "Close")

    def replace_text(self, text):
        self.editor.click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def break_at(self, text):
        self.line(text).click()
        self.page.keyboard.press("F9")
