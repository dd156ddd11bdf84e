"""The workbench in Chromium."""

import pytest
from playwright.sync_api import expect
from web.pages import chosen, take, translating
from web.samples import FAULTS, MARKUP, TOKEN, ask

from diglot import TranslationModel, read_corpus
from diglot.web.safety import Access

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def test_translating_by_keyboard_alone(serve, visit):
    client = serve()
    page = visit(client)
    target = translating(page, "😀 Save the file now.")
    page.keyboard.type("E")
    take(page, "Enregistrer")
    take(page, "le")
    expect(page.locator(".mirror mark")).to_have_text("file")
    take(page, "fichier")
    page.keyboard.type(" vite")
    expect(target).to_have_value("Enregistrer le fichier vite")
    expect(page.locator("#translate .saved")).to_have_text(str(27 - 9))

    page.keyboard.press("Control+Enter")
    expect(page.locator("#source")).to_be_focused()
    expect(target).to_have_value("")
    (match,) = ask(client, "matches", source="😀 Save the file now.", k=1)["matches"]
    assert (match["confirmed"], match["pair"]["target"]) == (True, "Enregistrer le fichier vite")
    page.reload()
    expect(page.locator("#translate .saved")).to_have_text("18")


def test_phrases_choices_undo_and_leaving_the_field(client, visit):
    page = visit(client)
    target = translating(page, "Close the folder tomorrow.")
    expect(page.locator(".editor .ghost")).to_have_text("Fermer le dossier demain.")
    page.keyboard.press("ArrowRight")
    expect(target).to_have_value("Fermer le dossier demain.")
    page.keyboard.press("Control+z")
    expect(target).to_have_value("")

    expect(chosen(page)).to_have_text("Fermer")
    second = page.locator("[role=option] bdi").nth(1).inner_text()
    page.keyboard.press("ArrowDown")
    take(page, second)
    page.keyboard.type(",")
    expect(target).to_have_value(f"{second},")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.locator("#confirm")).to_be_focused()
    page.reload()
    expect(target).to_have_value(f"{second},")


def test_a_match_can_be_taken_and_edited_in_the_middle(client, visit):
    page = visit(client)
    target = translating(page, "Save the folder 3 times.")
    expect(page.locator(".match").first.locator("mark")).to_have_text(["file", "fichier", "folder"])
    page.keyboard.press("Control+1")
    expect(target).to_have_value(FAULTS[0][1])
    target.evaluate("field => field.setSelectionRange(15, 22)")
    page.keyboard.type("d")
    take(page, "dossier")
    expect(target).to_have_value("Enregistrer le dossier 7 fois.")


def test_a_late_answer_is_dropped_and_an_early_tab_waits(client, visit):
    page = visit(client)
    target = translating(page, "Save the file now.")
    expect(chosen(page)).to_have_text("Enregistrer")
    held = []
    page.route("**/api/complete", lambda route: held.append(route))
    page.keyboard.insert_text("Copier le d")
    page.keyboard.press("Backspace")
    page.keyboard.type("r")
    page.keyboard.press("Tab")
    while not any(route.request.post_data_json["typed"] == "Copier le r" for route in held):
        page.wait_for_timeout(10)
    for route in reversed(held):
        route.continue_()
    expect(target).to_have_value("Copier le rapport")


def test_an_input_method_keeps_its_keys(serve, visit):
    page = visit(serve("ja"))
    target = translating(page, "Save the file tomorrow.")
    take(page, "明日")
    expect(target).to_have_value("明日")
    session = page.context.new_cdp_session(page)
    session.send("Input.imeSetComposition", {"text": "フ", "selectionStart": 1, "selectionEnd": 1})
    expect(chosen(page)).to_have_text("ファイル")
    expect(page.locator(".editor .ghost")).to_be_empty()
    for key in ({"key": "Tab"}, {"key": "Enter", "ctrlKey": True}):
        target.dispatch_event("keydown", key | {"isComposing": True})
    expect(target).to_have_value("明日フ")
    session.send("Input.insertText", {"text": "ファ"})
    take(page, "ファイル")
    expect(target).to_have_value("明日ファイル")
    expect(page.locator("#translate .saved")).to_have_text("2")


def test_a_tap_ends_a_phones_composition(client, visit):
    page = visit(client, **PHONE)
    target = translating(page, "Save the file now.")
    composition = {"text": "Enr", "selectionStart": 3, "selectionEnd": 3}
    page.context.new_cdp_session(page).send("Input.imeSetComposition", composition)
    page.get_by_role("option").get_by_text("Enregistrer", exact=True).tap()
    expect(target).to_have_value("Enregistrer")
    expect(target).to_be_focused()


def test_right_to_left(serve, visit):
    page = visit(serve("he"))
    target = translating(page, "Save the file now.")
    take(page, "שמור")
    expect(page.locator(".editor .ghost")).to_have_text("את הקובץ עכשיו.")
    expect(target).to_have_css("direction", "rtl")
    expect(page.locator("#source")).to_have_css("direction", "ltr")
    expect(page.locator(".match .segment").nth(1)).to_have_css("direction", "rtl")
    # In one step, since each answer draws the grey text anew.
    indent = target.evaluate("""field => field.getBoundingClientRect().right
        - field.parentNode.querySelector(".ghost").getBoundingClientRect().right""")
    assert 20 < indent < 100
    page.keyboard.press("ArrowLeft")
    expect(target).to_have_value("שמור את הקובץ עכשיו.")


def test_explore(client, visit):
    page = visit(client, "#explore")
    page.get_by_role("searchbox").fill("folder")
    page.keyboard.press("Enter")
    expect(page.locator("#hits")).to_have_text("24 hits")
    expect(page.locator(".group article").first.locator("mark")).to_have_text(["folder", "dossier"])
    expect(page.locator(".links path[d]")).to_have_count(5)
    expect(page.locator(".links small")).to_contain_text(["%"] * 5)
    page.locator(".token", has_text="folder").hover()
    expect(page.locator(".token.lit bdi")).to_have_text(["folder", "dossier"])

    page.locator("#lexicon").get_by_role("link", name="dossier").click()
    expect(page.locator(".group summary bdi")).to_have_text("folder")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("folder")
    page.get_by_label("Source to align").fill("the table")
    page.get_by_label("Translation to align").fill("le tableau")
    page.keyboard.press("Enter")
    expect(page.locator("#aligned path")).to_have_count(2)


def test_review_survives_a_reload_and_downloads(serve, visit, tmp_path):
    page = visit(serve(), "#review")
    numbers, placeholder, poster = (
        page.locator(".finding", has_text=words) for words in ("3 times", "report %s", "poster")
    )
    expect(page.locator(".finding").first).to_be_focused()
    numbers.press("r")
    expect(numbers.locator(".state")).to_have_text("Rejected")
    placeholder.press("f")
    page.get_by_label("Corrected translation").fill("Ouvrir %s")
    page.keyboard.press("Control+Enter")
    expect(placeholder.locator(".state")).to_have_text("Fixed")
    for state in ("Kept", ""):
        poster.get_by_role("button", name="Keep").click()
        expect(poster.locator(".state")).to_have_text(state)

    page.reload()
    expect(numbers.locator(".state")).to_have_text("Rejected")
    expect(page.locator("#tally")).to_contain_text("2 of 3 findings decided")
    page.get_by_label("Decision").select_option("Open")
    expect(page.locator(".finding")).to_have_count(1)
    page.get_by_label("Format").select_option("TMX")
    page.get_by_label("Source language").fill("en")
    page.get_by_label("Target language", exact=True).fill("fr")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    targets = [pair.target for pair in read_corpus(path, source_lang="en", target_lang="fr")]
    assert targets[-3:] == ["Copier le message encore.", "Ouvrir %s", FAULTS[2][1]]


@pytest.mark.parametrize(("scheme", "options"), [("light", {}), ("dark", PHONE)])
def test_markup_stays_text_and_every_view_fits(client, visit, scheme, options):
    page = visit(client, color_scheme=scheme, **options)

    def check(selector):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    translating(page, FAULTS[2][0])
    check(".match")
    page.goto(f"{client.base_url}#explore?phrase=poster")
    expect(page.locator(".links")).to_contain_text("<script>")
    check(".group")
    page.get_by_role("link", name="Review").click()
    poster = page.locator(".finding", has_text="poster")
    poster.get_by_role("button", name="Links").click()
    expect(poster.locator(".links")).to_contain_text("<script>")
    expect(poster.locator("mark").last).to_contain_text("99")
    check(".finding:has-text('poster')")
    paper = {"light": "rgb(244, 245, 248)", "dark": "rgb(20, 23, 29)"}[scheme]
    expect(page.locator("body")).to_have_css("background-color", paper)


def test_prediction_behind_a_token(serve, visit):
    page = visit(serve("lm", Access(TOKEN)))
    page.get_by_label("Token").fill("guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That token is wrong.")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("nav a:visible")).to_have_text(["Predict"])
    page.keyboard.type("we love you\nI l")
    take(page, "love")
    expect(page.locator("#text")).to_have_value("we love you\nI love")


def test_a_refusal_is_shown_and_loses_nothing(client, visit):
    page = visit(client)
    target = translating(page, "Save the file now.")
    page.keyboard.insert_text("a" * 10_001)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#notice")).to_contain_text("target: String should have at most 10000")
    expect(target).to_have_value("a" * 10_001)


def test_the_reference_lists_every_route_and_its_examples_change_nothing(serve, visit, tmp_path):
    client = serve()
    page = visit(client, "docs")
    paths = client.get("openapi.json").json()["paths"]
    expect(page.locator("summary > code")).to_have_count(sum(map(len, paths.values())))
    assert set(page.locator("summary > code").all_inner_texts()) == set(paths)
    tried = 0
    for route in page.locator("details", has=page.get_by_text("POST", exact=True)).all():
        if "{" not in route.locator("summary > code").inner_text():
            route.evaluate("card => card.querySelector('form').requestSubmit()")
            if not route.locator("[type=checkbox]").count():
                expect(route.locator("pre")).to_contain_text("200 OK")
                tried += 1
    assert tried >= 10
    assert not TranslationModel.load(tmp_path / "fr").confirmed
    assert client.get("api/files").json() == {"files": []}
