"""Small files in the shapes that translation tools write."""


def tu(**segments):
    variants = "".join(
        f'<tuv xml:lang="{tag.replace("_", "-")}"><seg>{text}</seg></tuv>'
        for tag, text in segments.items()
    )
    return f"<tu>{variants}</tu>\n"


def tmx(*units, source="en", prolog=""):
    header = f'<header srclang="{source}"><note>Ours</note></header>'
    return f'{prolog}<tmx version="1.4">{header}<body>\n{"".join(units)}</body></tmx>\n'


def xliff(*files):
    return f'<xliff version="1.2" xmlns:sdl="s" xmlns:mq="m">\n{"".join(files)}</xliff>\n'


def xliff_file(units, target="de"):
    return f'<file source-language="en" target-language="{target}"><body>\n{units}</body></file>\n'


def trans_unit(source, target):
    return f'<trans-unit id="1"><source>{source}</source><target>{target}</target></trans-unit>\n'


TMX = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4">
  <header srclang="en-US"><prop type="x-client">Zoë</prop></header>
  <body>
    <!-- first batch -->
    <tu tuid="save" creationid='ana'>
      <prop type="x-context">toolbar</prop>
      <tuv xml:lang="en-US"><seg>Press <bpt i="7" x="1">&lt;b></bpt>Save<ept i="7">&lt;/b></ept> now<ph x="2">&lt;br/></ph></seg></tuv>
      <tuv xml:lang="de-DE"><seg><ph x="2">&lt;br/></ph>Jetzt <bpt i="1" x="1">&lt;b></bpt>Sichern<ept i="1">&lt;/b></ept> drücken</seg></tuv>
    </tu>
    <tu/>
    <tu>
      <prop type="x-Context">0, 0</prop>
      <tuv xml:lang="de-DE"><seg><![CDATA[Öl & <Salz>]]></seg></tuv>
      <tuv xml:lang="en-US"><seg><hi>Oil</hi> &amp; &lt;salt></seg></tuv>
    </tu >
    <tu><tuv xml:lang="en-US"><seg>Code only</seg></tuv><tuv xml:lang="de-DE"><seg><ph>{0}</ph></seg></tuv></tu>
    <tu><tuv xml:lang="en-US"><seg>Close</seg></tuv><tuv xml:lang="de-DE"><seg>Schließen</seg></tuv></tu>
  </body>
</tmx>
"""

SDLXLIFF = xliff(
    xliff_file(
        """<group translate="no"><trans-unit id="0"><source>A</source><target>B</target></trans-unit>
</group>
<trans-unit id="p"><source>One cat. Two dogs. Three.</source>
<seg-source><g id="9"><mrk mtype="seg" mid="1">One <g id="5">cat</g>.</mrk></g>
<mrk mtype="seg" mid="2">Three.</mrk> <mrk mtype="seg" mid="3">Two dogs<x id="6"/>.</mrk></seg-source>
<target><g id="9"><mrk mtype="seg" mid="1">Eine <g id="5">Katze</g>.</mrk></g>
<mrk mtype="seg" mid="2"/> <mrk mtype="seg" mid="3">Zwei <mrk mtype="x-sdl-deleted">Kühe</mrk><mrk
mtype="x-sdl-added">Hunde</mrk>.</mrk></target>
<sdl:seg-defs><sdl:seg id="1" conf="Draft"/></sdl:seg-defs></trans-unit>
<trans-unit id="q"><source>Hi <x id="INTERPOLATION" equiv-text="{{name}}"/></source>
<target>Hallo <x id="INTERPOLATION" equiv-text="{{name}}"/></target><note from="meaning">chat</note>
<alt-trans><source>Hi</source><target>Servus</target></alt-trans></trans-unit>
"""
    )
)

XLIFF_2 = """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">
<x:file id="f"><x:unit id="u">
<mtc:matches xmlns:mtc="m"><x:source>Red</x:source><x:target>Rosa</x:target></mtc:matches>
<x:originalData><x:data id="a">[i]</x:data><x:data id="b">[/i]</x:data></x:originalData>
<x:segment id="s"><x:source><x:pc id="1" dataRefStart="a" dataRefEnd="b">Red</x:pc></x:source>
<x:target><x:sc id="1" dataRef="a"/>Rot<x:ec startRef="1" dataRef="b"/></x:target></x:segment>
<x:ignorable><x:source> </x:source></x:ignorable>
<x:segment><x:source>Bell<x:cp hex="0007"/></x:source><x:target>Glocke</x:target></x:segment>
</x:unit>
<x:unit id="v"><x:segment><x:source>Blue</x:source><x:target>Blau</x:target></x:segment></x:unit>
</x:file></x:xliff>
"""

PO = r"""# Our catalog
#, fuzzy
msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\n"
"Language: de\n"

#. A verb
#: main.c:3
msgctxt "menu"
msgid "Open"
msgstr "Öffnen"

#,c-format,fuzzy
#| msgid "Old"
msgid "New"
msgstr "Alt"
#no space, and no blank line
msgid ""
"%d \"file\"\n"
msgid_plural "%d files"
msgstr[0] "%d "
  "Datei\t\\n"
msgstr[1] "%d Dateien"

#, fuzzy
#~| msgid "Older"
#~ msgid "Gone"
#~ msgstr ""
#~ "Weg"

msgid "Close"
msgstr "Schlie\303\237en"

msgid "Later"
msgstr ""
# the end
"""
