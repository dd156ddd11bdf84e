// Explore: the lexicon and the concordance. The search lives in the address, so Back works.

import { ask, latestOnly } from "./api.js";
import { counted, element, number, percent, place, whileBusy } from "./dom.js";
import { drawLinks, linksButton } from "./links.js";
import { segment } from "./segments.js";

const OTHER_SIDE = { source: "target", target: "source" };
const LEAST_SHOWN = 0.002;
const GROUPS = 20;
const FIRST_EXAMPLES = 5;
const MORE_EXAMPLES = 25;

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

/** A button that adds to `list` what `load(shown)` gives, until that is fewer than a `page`. */
function moreButton(label, list, page, load) {
  const onclick = whileBusy(async (button) => {
    const { nodes, isLast } = await load(list.children.length);
    list.append(...nodes);
    if (isLast || nodes.length < page) button.remove();
  });
  return element("button.quiet.more", { onclick }, label);
}

function groupCard({ side, translation, count, examples }, index, hits, query) {
  const summary = element(
    "summary",
    translation ? element("bdi", translation) : element("i", "no linked words"),
    side === "target" && element("span.badge", "source"),
    element("progress", { value: count / hits, "aria-hidden": true }),
    element("span.figure", number(count)),
  );
  const rows = element("div.rows", examples.map(exampleRow));
  const more = moreButton("More examples", rows, MORE_EXAMPLES, async (shown) => {
    const { groups } = await ask("concordance", { ...query, k: 1, examples: MORE_EXAMPLES, skip: [index, shown] });
    const added = groups[0]?.examples ?? [];
    return { nodes: added.map(exampleRow), isLast: shown + added.length >= count };
  });
  return element("details.card.group", { open: !index }, summary, rows, examples.length === FIRST_EXAMPLES && count > FIRST_EXAMPLES && more);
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
  let searches = 0;

  async function whileSearching(answers) {
    searches += 1;
    hitCount.textContent = "Searching…";
    concordance.ariaBusy = lexicon.ariaBusy = true;
    try {
      return await answers;
    } finally {
      searches -= 1;
      if (!searches) [hitCount.textContent, concordance.ariaBusy, lexicon.ariaBusy] = ["", null, null];
    }
  }

  async function find(phrase, side) {
    const words = [...new Set(phrase.split(/\s+/))].slice(0, 4);
    const sides = side === "both" ? ["source", "target"] : [side];
    const entries = sides.flatMap((from) =>
      words.map(async (word) => lexiconCard(word, from, (await ask("lexicon", { word, side: from, k: 8 })).translations)),
    );
    const query = { phrase, side, k: GROUPS, examples: FIRST_EXAMPLES };
    const answers = await latest(whileSearching(Promise.all([ask("concordance", query), ...entries])));
    if (!answers) return;
    const [{ hits, groups }, ...cards] = answers.filter(Boolean);
    let unlisted = hits;
    const cardsOf = (found, first) => {
      unlisted -= found.reduce((sum, { count }) => sum + count, 0);
      return found.map((group, index) => groupCard(group, first + index, hits, query));
    };
    const list = element("div.column", cardsOf(groups, 0));
    const more = moreButton("Rarer translations", list, GROUPS, async (shown) => {
      const nodes = cardsOf((await ask("concordance", { ...query, skip: [shown, 0] })).groups, shown);
      return { nodes, isLast: unlisted <= 0 };
    });
    hitCount.textContent = counted(hits, "hit");
    concordance.replaceChildren(hits ? list : element("p.card.empty", "The memory has no “", element("bdi", phrase), "”."));
    if (unlisted) concordance.append(more);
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
