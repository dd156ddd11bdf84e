"""The editor in Chromium: spaces, confirmations, and keys that come before an answer."""

from playwright.sync_api import expect
from web.pages import chosen, held, take, translating
from web.samples import ask, memory

from diglot import TranslationModel

QUESTIONS = [
    (f"{source[:-1]}{mark}", f"{target[:-1]}{gap}{mark}")
    for (source, target), (mark, gap) in zip(
        memory("fr"), [("?", "\xa0"), ("!", "\xa0"), (".", "")] * 48, strict=True
    )
]


def test_the_key_after_a_word_is_spaced_as_the_memory_does(serve, visit, tmp_path):
    TranslationModel.train(QUESTIONS).save(tmp_path / "asking")
    page = visit(serve("asking"))
    target = translating(page, "Save the file?")
    for keys, end in {"?": "\xa0?", ".": ".", "-clé": "-clé", "v": " v", " v": " v"}.items():
        target.fill("Enregistrer le fi")
        take(page, "fichier")
        page.keyboard.type(keys)
        expect(target).to_have_value(f"Enregistrer le fichier{end}")


def test_keys_that_wait_for_the_gap_keep_their_order(client, visit):
    page = visit(client)
    target = translating(page, "Save the file now.")
    expect(chosen(page)).to_have_text("Enregistrer")
    release = held(page, "**/api/complete*")
    page.keyboard.press("Tab")
    page.keyboard.type(" vite")
    release()
    expect(target).to_have_value("Enregistrer vite")


def test_a_finished_sentence_has_no_grey_word(client, visit):
    page = visit(client)
    translating(page, "Save the file now.")
    page.keyboard.insert_text("Enregistrer le fichier maint")
    expect(page.locator(".editor .ghost")).to_contain_text("enant")
    with page.expect_response(lambda answer: "maintenant. " in (answer.request.post_data or "")):
        page.keyboard.insert_text("enant. ")
    expect(page.get_by_role("option").first).to_be_visible()
    expect(page.locator(".editor .ghost")).to_be_empty()


def test_confirming_runs_the_rules_keeps_spaces_and_can_be_undone(serve, visit):
    client, source = serve(), " Copy %s to {place} "
    page = visit(client)

    def confirmed():
        return [one["pair"]["target"] for one in ask(client, "matches", source=source)["matches"]]

    target = translating(page, source)
    page.keyboard.insert_text("Copier")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".problems .advice")).to_be_visible()
    assert confirmed() == []

    for text in (" Coiper %s vers {place} ", " Copier %s vers {place} "):
        target.fill(text)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#confirmed article")).to_contain_text([text.strip()])
        assert confirmed() == [text]
        page.get_by_role("button", name="Correct").click()
    assert "Coiper" not in str(ask(client, "complete", source=source, typed="Co"))

    page.locator("#confirmed").get_by_role("button", name="Withdraw").click()
    expect(page.locator("#confirmed")).to_be_hidden()
    assert confirmed() == []


def test_keys_during_a_confirmation_go_to_the_next_source(serve, visit):
    page = visit(serve())
    release = held(page, "**/api/check*")
    translating(page, "Save the file now.")
    page.keyboard.insert_text("Enregistrer le fichier maintenant.")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("Open it")
    release()
    expect(page.locator("#source")).to_have_value("Open it")
    expect(page.locator("#confirmed article")).to_have_count(1)


def test_a_match_is_never_that_of_the_last_source(client, visit):
    page = visit(client)
    target = translating(page, "Save the file now.")
    expect(page.locator(".match").first).to_contain_text("Enregistrer")
    page.locator("#source").fill("Close the table today.")
    page.keyboard.press("Control+1")
    expect(target).to_have_value("Fermer le tableau aujourd'hui.")


def test_a_confirmed_japanese_term_is_suggested(serve, visit):
    client = serve("ja")
    client.post("api/confirm", json={"source": "kernel", "target": "カーネル"})
    page = visit(client)
    translating(page, "Open the kernel now.")
    page.keyboard.insert_text("今カ")
    expect(chosen(page)).to_have_text("カーネル")


def test_predicted_text_survives_a_reload(serve, visit):
    page = visit(serve("lm"))
    page.locator("#text").fill("we love tea")
    page.reload()
    expect(page.locator("#text")).to_have_value("we love tea")


def test_explore_shows_that_it_searches_and_has_more(client, visit):
    page = visit(client, "#explore")
    release = held(page, "**/api/concordance*")
    page.get_by_role("searchbox").fill("folder")
    page.keyboard.press("Enter")
    expect(page.locator("#hits")).to_have_text("Searching…")
    release()
    expect(page.locator(".group article")).to_have_count(5)
    page.locator(".group").get_by_role("button", name="more").click()
    expect(page.locator(".group article")).to_have_count(24)
