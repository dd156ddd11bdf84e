"""Review in Chromium: fixes that keep a file sound, and decisions that are made fast."""

from playwright.sync_api import expect
from web.pages import downloaded, held
from web.samples import FAULTY_CATALOG, WITH_CODES

from diglot import read_corpus


def fixing(page, words):
    card = page.locator(".finding", has_text=words).first
    card.press("f")
    return card, card.locator("textarea").first


def test_a_fix_that_breaks_the_file_is_refused(serve, visit, file, tmp_path, msgfmt):
    page = visit(serve(corpus=read_corpus(file("fr.po", FAULTY_CATALOG))), "#review")
    card, field = fixing(page, "Copy")
    for unsound, cause in {
        "Copier %d de 3 %s": "cannot be saved",
        "Copier %d → 3 %s\n": "encoding has no '→'",
        "Copier %s de 3 %d\n": "cannot be saved",
    }.items():
        field.fill(unsound)
        page.keyboard.press("Control+Enter")
        expect(card.locator(".problems")).to_contain_text(cause)
    field.fill("Copier %d de 3 %s\n")
    page.keyboard.press("Control+Enter")
    expect(card.locator(".state")).to_have_text("Fixed")
    path = downloaded(page, tmp_path)
    assert "de 3 %s" in path.read_text("latin-1")
    assert msgfmt(path)


def test_missing_codes_can_be_placed_and_the_fix_outlives_the_server(serve, visit, file, tmp_path):
    path = file("page.xlf", WITH_CODES.format("<target>Ouvrir le fichier maintenant.</target>"))
    page = visit(serve(corpus=read_corpus(path)), "#review")
    card, field = fixing(page, "Open")
    expect(card.locator(".palette .item")).to_have_count(2)
    field.evaluate("field => field.setSelectionRange(7, 17)")
    page.keyboard.press("F8")
    page.keyboard.press("Control+Enter")
    expect(card.locator(".state")).to_have_text("Fixed")
    again = visit(serve(corpus=read_corpus(path)), "#review")
    assert 'Ouvrir <g id="1">le fichier</g> maint' in downloaded(again, tmp_path).read_text()


def test_a_rejected_form_takes_its_unit_along_and_the_counts_say_so(serve, visit, file, tmp_path):
    client = serve(corpus=read_corpus(file("fr.po", FAULTY_CATALOG)))
    page = visit(client, "#review")
    forms = page.locator(".finding", has_text="Delete")
    forms.first.press("k")
    forms.last.press("r")
    expect(forms.locator(".state")).to_have_text(["Left out", "Rejected"])
    assert client.get("api/review").json()["tally"] == {"open": 1, "keep": 0, "fix": 0, "reject": 2}
    assert len(list(read_corpus(downloaded(page, tmp_path)))) == 1


def test_fast_keys_and_double_clicks(serve, visit):
    page = visit(serve(), "#review")
    cards = page.locator(".finding")
    expect(cards.first).to_be_focused()
    release = held(page, "**/review/findings/*")
    page.keyboard.type("rk")
    release()
    cards.last.get_by_role("button", name="Reject").dblclick()
    expect(page.locator("#tally")).to_contain_text("3 of 3")
    page.reload()
    expect(cards.locator(".state")).to_have_text(["Rejected", "Kept", "Rejected"])


def test_a_typed_fix_survives_a_filter_and_overwrites_no_other(serve, visit):
    client = serve()
    first, second = visit(client, "#review"), visit(client, "#review")
    card, field = fixing(first, "3 times")
    field.fill("Garder le fichier 3 fois.")
    first.get_by_label("Decision").select_option("Kept")
    expect(first.locator(".finding")).to_have_count(0)
    first.get_by_label("Decision").select_option("Open")
    expect(field).to_have_value("Garder le fichier 3 fois.")

    theirs, other = fixing(second, "3 times")
    other.fill("Enregistrer le fichier 3 fois.")
    second.keyboard.press("Control+Enter")
    expect(theirs.locator(".state")).to_have_text("Fixed")
    field.press("Control+Enter")
    expect(card.locator(".problems")).to_contain_text("Someone else has fixed it")


def test_files_of_one_name_are_told_apart(serve, visit, file, tmp_path):
    for app in ("shop", "blog"):
        file(f"site/{app}/fr/django.po", FAULTY_CATALOG.replace("Copy", f"Copy {app}"))
    page = visit(serve(corpus=read_corpus(tmp_path / "site")), "#review")
    for app in ("shop", "blog"):
        card = page.locator(".finding", has_text=f"Copy {app}")
        expect(card.locator(".facts")).to_contain_text(f"{app}/fr/django.po")
