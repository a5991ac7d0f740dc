"""A page in headless Chromium."""

import shutil

import pytest

PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := next(filter(None, map(shutil.which, PROGRAMS)), None)):
        pytest.skip(f"none of {', '.join(PROGRAMS)} is on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(chromium):
    """`fetched` lists the addresses that it asked for. A script's error or a dialog fails the test."""
    opened, faults = chromium.new_page(viewport={"width": 1000, "height": 640}), []
    opened.set_default_timeout(120_000)
    opened.fetched = []
    opened.on("request", lambda asked: asked.url.startswith(("data:", "blob:")) or opened.fetched.append(asked.url))
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield opened
    opened.close()
    assert not faults
