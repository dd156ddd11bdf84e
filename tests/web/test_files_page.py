"""A file in Chromium: in, through its units, and out again."""

from playwright.sync_api import expect
from web.pages import downloaded, held
from web.samples import CATALOG, WITH_CODES

from diglot import read_corpus


def opened(visit, client, path):
    page = visit(client, "#files")
    expect(page.locator("#open-file .limit")).not_to_be_empty()
    page.get_by_label("File to translate").set_input_files(path)
    page.get_by_role("button", name="Open", exact=True).click()
    expect(field(page)).to_be_focused()
    return page


def field(page):
    return page.locator("#file textarea").first


def save(page, text):
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")


def test_a_catalog_by_keyboard(serve, visit, file, tmp_path, msgfmt):
    page = opened(visit, serve(), file("fr.po", CATALOG))
    expect(page.locator(".notes")).to_have_text("On a button")
    page.keyboard.press("Control+1")
    expect(field(page)).to_have_value("Enregistrer le fichier maintenant.")
    page.keyboard.press("Control+Enter")

    expect(page.locator(".about b")).to_have_text("Unit 2")
    save(page, "Copier %s de %d\n")
    expect(page.locator("#file .advice")).to_contain_text("cannot be saved")
    field(page).fill("")
    save(page, "Copier %d de %s\n")

    expect(page.locator("#file .form-name")).to_have_count(2)
    field(page).fill("Supprimer %d fichier")
    page.locator("#file textarea").last.focus()
    save(page, "Supprimer %d fichiers")
    expect(page.locator("#file .progress")).to_have_text("4 of 5 units translated")

    path = downloaded(page, tmp_path)
    assert (path.name, msgfmt(path)) == ("fr.po", True)
    targets = [pair.target for pair in read_corpus(path)]
    assert targets[1:4] == ["Copier %d de %s\n", "Supprimer %d fichier", "Supprimer %d fichiers"]


def test_codes_are_placed_around_the_selection(serve, visit, file, tmp_path):
    page = opened(visit, serve(), file("page.xlf", WITH_CODES.format("")))
    page.keyboard.insert_text("Ouvrir le fichier maintenant.")
    field(page).evaluate("field => field.setSelectionRange(7, 17)")
    page.keyboard.press("F8")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#file .progress")).to_have_text("1 of 1 unit translated")
    assert 'Ouvrir <g id="1">le fichier</g> maintenant.' in downloaded(page, tmp_path).read_text()


def test_no_key_is_lost_to_a_save_a_filter_or_a_reload(serve, visit, file):
    page = opened(visit, serve(), file("fr.po", CATALOG))
    release = held(page, "**/units/1")
    save(page, "Enregistrer le fichier maintenant.")
    page.keyboard.type("Copier")
    release()
    expect(page.locator("#file .progress")).to_have_text("2 of 5 units translated")
    expect(field(page)).to_have_value("Copier")
    page.get_by_label("Units to list").select_option("draft")
    expect(page.locator(".units li")).to_have_count(1)
    page.reload()
    expect(field(page)).to_have_value("Copier")


def test_a_stale_browser_overwrites_nothing(serve, visit, file):
    client = serve()
    first = opened(visit, client, file("fr.po", CATALOG))
    second = visit(client, first.url.removeprefix(str(client.base_url)))
    expect(field(second)).to_be_focused()
    save(first, "Garder le fichier maintenant.")
    expect(first.locator("#file .progress")).to_have_text("2 of 5 units translated")
    save(second, "Enregistrer le fichier maintenant.")
    expect(second.locator(".conflict")).to_contain_text("Garder le fichier maintenant.")
    second.get_by_role("button", name="Take that").click()
    expect(field(second)).to_have_value("Garder le fichier maintenant.")
