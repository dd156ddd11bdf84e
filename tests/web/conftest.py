import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from web.samples import FRENCH, memory, running

from diglot import LanguageModel, TranslationModel

_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="package")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, pairs in {"fr": FRENCH, "he": memory("he"), "ja": memory("ja")}.items():
        TranslationModel.train(pairs).save(folder / name)
    LanguageModel.train(["I love you", "I love tea", "we love you"], order=3).save(folder / "lm")
    return folder


@pytest.fixture(scope="package")
def client(models):
    """For tests that change nothing."""
    with running(models / "fr") as client:
        yield client


@pytest.fixture
def serve(models, tmp_path):
    """Start a server on this test's own copy of a model: `serve("fr")`."""
    with ExitStack() as stack:

        def start(name="fr", access=None, **options):
            if not (tmp_path / name).exists():
                shutil.copytree(models / name, tmp_path / name)
            return stack.enter_context(running(tmp_path / name, access, **options))

        yield start


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not path:
        stop = pytest.fail if os.environ.get("DIGLOT_REQUIRE_BROWSER") else pytest.skip
        stop("needs chromium on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE)


@pytest.fixture
def visit(browser, serve):
    """Open a server's page. A script error, a policy breach or a foreign request fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_page(client, path="", **options):
            url = str(client.base_url)
            page = stack.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
            page.on("request", lambda asked: url in asked.url or faults.append(asked.url))
            page.goto(url + path)
            return page

        yield open_page
    assert not faults
