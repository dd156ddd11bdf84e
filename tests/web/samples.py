"""Small model-written memories, and a server on a free port of 127.0.0.1."""

from contextlib import contextmanager
from itertools import product
from threading import Thread

import httpx

from diglot.web.safety import Access
from diglot.web.server import listen, load_app, server_for, url_of

TOKEN = "correct-horse-battery"

# English, French, Hebrew and Japanese.
_VERBS = [
    ("Open", "Ouvrir", "פתח", "開く"),
    ("Save", "Enregistrer", "שמור", "保存"),
    ("Close", "Fermer", "סגור", "閉じる"),
    ("Delete", "Supprimer", "מחק", "削除"),
    ("Print", "Imprimer", "הדפס", "印刷"),
    ("Copy", "Copier", "העתק", "コピー"),
]
_NOUNS = [
    ("file", "fichier", "הקובץ", "ファイル"),
    ("form", "formulaire", "הטופס", "フォーム"),
    ("folder", "dossier", "התיקייה", "フォルダー"),
    ("report", "rapport", "הדוח", "レポート"),
    ("table", "tableau", "הטבלה", "表"),
    ("message", "message", "ההודעה", "メッセージ"),
]
_TIMES = [
    ("now", "maintenant", "עכשיו", "今"),
    ("today", "aujourd'hui", "היום", "今日"),
    ("tomorrow", "demain", "מחר", "明日"),
    ("again", "encore", "שוב", "再度"),
]
_PATTERNS = {"en": "{} the {} {}.", "fr": "{} le {} {}.", "he": "{} את {} {}.", "ja": "{2}{1}を{0}"}

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
FAULTS = [
    ("Save the file 3 times.", "Enregistrer le fichier 7 fois."),
    ("Open the report %s now.", "Ouvrir le rapport maintenant."),
    (f"😀 Print the poster {MARKUP} 12", f"😀 Imprimer le poster {MARKUP} 99"),
]


def memory(language):
    def sentence(language, words):
        column = list(_PATTERNS).index(language)
        return _PATTERNS[language].format(*(word[column] for word in words))

    return [(sentence("en", w), sentence(language, w)) for w in product(_VERBS, _NOUNS, _TIMES)]


# The first fault occurs twice.
FRENCH = [*memory("fr"), *FAULTS, FAULTS[0]]

HEADER = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=ISO-8859-1\n"
"Language: fr\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\n"

"""
CATALOG = (
    HEADER
    + r"""#. On a button
msgid "Save the file now."
msgstr ""

#, c-format
msgid "Copy %d of %s\n"
msgstr ""

#, c-format
msgid "Delete %d file"
msgid_plural "Delete %d files"
msgstr[0] ""
msgstr[1] ""

msgid "Save the folder now!"
msgstr ""

msgid "Close"
msgstr "Fermer"
"""
)
# Each entry has a wrong number.
FAULTY_CATALOG = (
    HEADER
    + r"""#, c-format
msgid "Copy %d of 3 %s\n"
msgstr "Copier %d de 7 %s\n"

#, c-format
msgid "Delete %d file in 4 days"
msgid_plural "Delete %d files in 4 days"
msgstr[0] "Supprimer %d fichier dans 8 jours"
msgstr[1] "Supprimer %d fichiers dans 9 jours"
"""
)
WITH_CODES = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="fr" datatype="html" original="page"><body>
<trans-unit id="1"><source>Open <g id="1">the file</g> now.</source>{}</trans-unit>
</body></file></xliff>
"""


@contextmanager
def running(model, access=None, **options):
    """Yields a client of the server."""
    server = server_for(load_app(model, access or Access(), **options))
    with listen("127.0.0.1", 0) as listener:
        url = url_of(listener)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=300, trust_env=False, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def ask(client, route, **query):
    response = client.post(f"api/{route}", json=query)
    assert response.status_code == 200, response.text
    return response.json()


def cause(response, status=422):
    assert response.status_code == status, response.text
    return response.json()["detail"]
