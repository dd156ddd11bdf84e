"""What a user does on the page, in the words of a test."""

from playwright.sync_api import expect


def translating(page, source):
    expect(page.locator("#source")).to_be_focused()
    page.keyboard.insert_text(source)
    page.keyboard.press("Tab")
    return page.locator("#target")


def chosen(page):
    return page.locator("[role=option][aria-selected=true] bdi")


def take(page, word):
    expect(chosen(page)).to_have_text(word)
    page.keyboard.press("Tab")


def held(page, pattern):
    """Requests like the pattern wait until the returned function is called."""
    waiting, released = [], []
    page.route(pattern, lambda route: route.continue_() if released else waiting.append(route))

    def release():
        while not waiting:
            page.wait_for_timeout(10)
        released.append(True)
        for route in waiting:
            route.continue_()

    return release


def downloaded(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    download.value.save_as(path := folder / "downloads" / download.value.suggested_filename)
    return path
