// Explore: the lexicon and the concordance. The search lives in the address, so Back works.

import { ask, latestOnly } from "./api.js";
import { counted, element, number, percent, place } from "./dom.js";
import { drawLinks, linksButton } from "./links.js";
import { segment } from "./segments.js";

const OTHER_SIDE = { source: "target", target: "source" };
const LEAST_SHOWN = 0.002;

const address = (phrase, side) => `#explore?${new URLSearchParams({ phrase, side })}`;

function exampleRow({ pair, confirmed, source_span, target_span }) {
  const holder = element("div");
  const links = linksButton(holder, () => ask("align", { source: pair.source, target: pair.target }));
  return element(
    "article",
    element("div.pair", segment(pair.source, [source_span]), segment(pair.target, [target_span])),
    holder,
    element("p.facts", confirmed ? element("span", "Confirmed") : place(pair), links),
  );
}

function groupCard({ side, translation, count, examples }, index, hits) {
  const summary = element(
    "summary",
    translation ? element("bdi", translation) : element("i", "no linked words"),
    side === "target" && element("span.badge", "source"),
    element("progress", { value: count / hits, "aria-hidden": true }),
    element("span.figure", number(count)),
  );
  return element("details.card.group", { open: !index }, summary, element("div.rows", examples.map(exampleRow)));
}

function lexiconCard(word, side, translations) {
  const row = ({ word: other, probability, links }) =>
    element(
      "li",
      { title: `About ${counted(Math.round(links), "link")} in the memory` },
      element("a", { href: address(other, OTHER_SIDE[side]) }, element("bdi", other)),
      element("progress", { value: probability, "aria-hidden": true }),
      element("span.figure", percent(probability)),
    );
  const shown = translations.filter(({ probability }) => probability >= LEAST_SHOWN);
  const title = element("h3", element("bdi", word), element("span.soft", ` in the ${side}`));
  return shown.length > 0 && element("div.card.padded", title, element("ul.entries", shown.map(row)));
}

export function startExplore() {
  const [search, hitCount, concordance, lexicon, align, aligned] = [
    "search", "hits", "concordance", "lexicon", "align", "aligned",
  ].map((id) => document.getElementById(id));
  const latest = latestOnly();

  async function find(phrase, side) {
    const words = [...new Set(phrase.split(/\s+/))].slice(0, 4);
    const sides = side === "both" ? ["source", "target"] : [side];
    const entries = sides.flatMap((from) =>
      words.map(async (word) => lexiconCard(word, from, (await ask("lexicon", { word, side: from, k: 8 })).translations)),
    );
    const answers = await latest(Promise.all([ask("concordance", { phrase, side, k: 20 }), ...entries]));
    if (!answers) return;
    const [{ hits, groups }, ...cards] = answers.filter(Boolean);
    const unlisted = groups.reduce((rest, { count }) => rest - count, hits);
    hitCount.textContent = counted(hits, "hit");
    concordance.replaceChildren(...groups.map((group, index) => groupCard(group, index, hits)));
    if (!hits) concordance.append(element("p.card.empty", "The memory has no “", element("bdi", phrase), "”."));
    if (unlisted) concordance.append(element("p.soft", `Rarer translations have ${counted(unlisted, "more hit")}.`));
    concordance.querySelector("[value=links]")?.click();
    lexicon.replaceChildren(...(cards.length ? cards : [element("p.card.empty", "No entry.")]));
  }

  search.onsubmit = (event) => {
    event.preventDefault();
    const before = location.hash;
    location.hash = address(search.phrase.value.trim(), search.side.value);
    if (location.hash === before) dispatchEvent(new Event("hashchange"));
  };
  search.side.onchange = () => search.phrase.value.trim() && search.requestSubmit();
  align.onsubmit = async (event) => {
    event.preventDefault();
    aligned.replaceChildren(drawLinks(await ask("align", Object.fromEntries(new FormData(align)))));
  };

  return (query) => {
    const phrase = query.get("phrase")?.trim();
    if (!phrase) return search.phrase.focus();
    search.phrase.value = phrase;
    search.side.value = query.get("side") ?? "both";
    find(phrase, search.side.value);
  };
}
