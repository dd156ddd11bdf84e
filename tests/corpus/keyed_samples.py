"""One small project in each format of keys: a source, and a Russian file that lacks the last key."""

JSON = {
    "en.json": """{
  "menu": {"open": "Open", "days": ["Mon", "Tue"], "size": 3},
  "files_one": "{{count}} file",
  "files_other": "{{count}} files",
  "deep": {
    "er": {
      "cats_one": "{{count}} cat",
      "cats_other": "{{count}} cats"
    }
  }
}
""",
    "ru.json": """{
    "old": "Старый",
    "menu": {"open": "Открыть", "days": ["Пн"]},
    "files_one": "{{count}} файл",
    "files_few": "{{count}} файла"
}
""",
}
ARB = {
    "app_en.arb": '{"@@locale": "en", "open": "Open", "@open": {"description": "A verb"}, "b": "B"}',
    "app_ru.arb": '{\n  "@@locale": "ru",\n  "open": "Открыть",\n  "old": "Старый"\n}',
}
EXTENSION = {
    "_locales/en/messages.json": '{"open": {"message": "Open", "description": "A verb"},\n'
    ' "hi": {"message": "Hi $WHO$", "placeholders": {"who": {"content": "$1"}}}}',
    "_locales/ru/messages.json": '{"old": {"message": "Старый"}, "open": {"message": "Открыть"}}',
}
ANDROID = {
    "res/values/strings.xml": """<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:tools="http://schemas.android.com/tools">
    <string name="app" translatable="false">Acme</string>
    <!-- A verb -->
    <string name="open">Open</string>
    <string name="same">@string/open</string>
    <string-array name="days"><item>Mon</item><item>Tue</item></string-array>
    <plurals name="files" tools:ignore="Typos">
        <item quantity="one">%d file</item>
        <item quantity="other">%d files</item>
    </plurals>
</resources>
""",
    "res/values-ru/strings.xml": """<resources>
\t<string name="old">Старый</string>
\t<string name="open">  Открыть
\t</string>
</resources>
""",
}
STRINGS = {
    "en.lproj/L.strings": '/* A verb */\n"open" = "Open";\nsize = "%d MB"; // x\n',
    "ru.lproj/L.strings": '"old"="Старый";\n\n"open" = "Открыть";\n',
}
_DICT = "<plist version='1.0'>\n<dict>{}\n</dict>\n</plist>\n"
_PLAIN = "\n <key>{}</key>\n <dict><key>NSStringLocalizedFormatKey</key><string>{}</string></dict>"
_FILES = """
 <key>files</key>
 <dict>
  <key>NSStringLocalizedFormatKey</key><string>%#@n@</string>
  <key>n</key>
  <dict>
   <key>NSStringFormatSpecTypeKey</key><string>NSStringPluralRuleType</string>
   <key>one</key><string>%d file</string>
   <key>other</key><string>%d files</string>
  </dict>
 </dict>"""
STRINGSDICT = {
    "Base.lproj/L.stringsdict": _DICT.format(_PLAIN.format("open", "Open") + _FILES),
    "ru.lproj/L.stringsdict": _DICT.format(
        _PLAIN.format("old", "Старый") + _PLAIN.format("open", "Открыть")
    ),
}
PROPERTIES = {
    "app.properties": "# A verb\nopen = Op\\\n    en\nsize: {0} MB\n",
    "app_ru.properties": "old Старый\nopen=\\u041eткрыть",
}
FLUENT = {
    "en-US/app.ftl": """## Menus

# A verb
open = Open
    .accesskey = O
tabs =
    .title = { $n ->
        [one] A tab
       *[other] Tabs
    }
    .style = width: 3em
""",
    "ru/app.ftl": "old = Старый\nopen =\n  Открыть\n  .accesskey = О\n",
}
_DATA = '\n  <data name="{}" xml:space="preserve">\n    <value>{}</value>\n  </data>'
RESX = {
    "R.resx": f"<root>{_DATA.format('open', 'Open')}{_DATA.format('size', '{0} MB')}\n</root>",
    "R.ru.resx": f"<root>{_DATA.format('old', 'Старый')}{_DATA.format('open', 'Открыть')}\n</root>",
}
YAML = {
    "en.yml": """en:
  open: Open # a verb
  order:
    - :day
  pair: [A, "B"]
  deep:
    days:
    - ~
    - Mon
    text: |
      Two
      lines
    files:
      one: "%{count} file"
      other: '%{count} files'
""",
    "ru.yml": "---\nru:\n    old: Старый\n    open: 'Открыть'\n",
}
QT = {
    "app_ru.ts": """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="ru_RU"><context><name>Main</name>
<message><source>Old</source><translation type="vanished">Старый</translation></message>
<message><source>Open</source><translation>Открыть</translation></message>
<message numerus="yes"><source>%n file(s)</source><translation type="unfinished">
<numerusform/><numerusform/><numerusform/></translation></message>
</context></TS>
"""
}
XCSTRINGS = {
    "L.xcstrings": """{"sourceLanguage": "en", "strings": {
    "Old": {"extractionState": "stale"},
    "Acme": {"shouldTranslate": false},
    "Open": {"localizations": {"ru": {"stringUnit": {"state": "translated", "value": "Открыть"}}}},
    "files": {"localizations": {"en": {"variations": {"plural": {
        "one": {"stringUnit": {"state": "translated", "value": "%lld file"}},
        "other": {"stringUnit": {"state": "translated", "value": "%lld files"}}}}}}}}}
"""
}
PROJECTS = {name: files for name, files in dict(globals()).items() if name[0].isupper()}


def make(folder, files):
    """Returns the translation, which is the last file."""
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
