import shutil

import pytest
from pages import settled
from playwright.sync_api import sync_playwright
from support import html_text


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield chromium and playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(needs, browser, tmp_path):
    """Opens a result. No page may log an error or ask for anything but itself."""
    path, faults = tmp_path / "report.html", []
    page = needs(browser, "chromium").new_page(offline=True, has_touch=True)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))

    def open_page(result, width=1280):
        path.write_text(html_text(result), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(path.as_uri())
        return settled(page)

    yield open_page
    page.close()
    assert faults == []
