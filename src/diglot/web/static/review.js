// Review: the audit's findings, to keep, fix or reject. The server keeps the decisions.

import { call, download, get, inOrder, latestOnly, routeOf } from "./api.js";
import { counted, element, kept, notify, number, whileBusy } from "./dom.js";
import { FindingCard } from "./finding.js";

const AHEAD = 8; // cards that are kept ready past the one in hand

const filled = (form) => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));

export function startReview(_view, model) {
  const [filters, list, more, progress, form] = ["filters", "findings", "more", "tally", "download"].map(
    (id) => document.getElementById(id),
  );
  const [latest, queue] = [latestOnly(), inOrder()];
  const drafts = kept(`fixes for ${model.name}`, {});
  const cards = new Map();
  const review = { drafts, labels: {}, decide, keepDraft, focusAfter };
  let lastRank = 0;
  let loading;

  function keepDraft(id, draft) {
    const { [id]: _, ...others } = drafts.value;
    drafts.set(draft ? { ...others, [id]: draft } : others);
    showDrafts();
  }

  /** After the last card the keys go to the tally, where a second key does no harm. */
  function focusAfter(card, options) {
    (card.nextElementSibling ?? progress).focus(options);
  }

  function decide(card, decision, seen = () => card.finding.revision) {
    const route = routeOf(`review/findings/${card.finding.id}`);
    return queue(async () => {
      const revision = seen();
      const sent = decision ? call("PUT", route, { ...decision, revision }) : call("DELETE", `${route}?revision=${revision}`);
      const refusal = await sent.then(() => undefined, (error) => error);
      const isStale = refusal?.status === 409;
      if (refusal && !decision?.targets) {
        notify(isStale ? "Someone else decided on this finding in the meantime. It now shows their decision." : refusal.message, "fault");
      }
      if (!refusal || isStale) await catchUp(card, route, !refusal).catch((error) => notify(error.message, "fault"));
      return refusal;
    });
  }

  async function catchUp(card, route, isOwn) {
    const { tally, findings } = await get(route);
    showTally(tally);
    for (const finding of findings) {
      for (const one of new Set([cards.get(finding.id), finding.id === card.finding.id && card].filter(Boolean))) {
        if (isOwn) one.advance(finding);
        one.finding = finding;
        one.draw();
      }
    }
  }

  function showDrafts() {
    const count = Object.keys(drafts.value).length;
    progress.querySelector(".drafts").textContent = count ? `${counted(count, "typed fix is", "typed fixes are")} not saved.` : "";
  }

  function showTally({ open, keep, fix, reject }) {
    const decided = keep + fix + reject;
    progress.querySelector("strong").textContent = number(decided);
    progress.querySelector("span").textContent = `of ${counted(decided + open, "finding")} decided`;
    progress.querySelector("progress").value = open ? decided / (decided + open) : 1;
    progress.querySelector(".parts").textContent = `${number(keep)} kept · ${number(fix)} fixed · ${number(reject)} rejected`;
  }

  function showFrame({ corpus, kinds, strays }) {
    progress.hidden = form.hidden = false;
    if (!corpus) form.format.options[0].remove();
    filters.kind.append(...kinds.map(({ kind, label, count }) => new Option(`${label} (${number(count)})`, kind)));
    review.labels = Object.fromEntries(kinds.map(({ kind, label }) => [kind, label]));
    const told = `The log has ${counted(strays, "more decision")}, on pairs that are not under review now.`;
    progress.querySelector(".strays").textContent = strays ? told : "";
    showDrafts();
  }

  async function load(after) {
    const query = filled(filters);
    const page = await latest((loading = queue(() => get(routeOf(`review?after=${after}&${query}`)))).finally(() => (loading = undefined)));
    if (!page) return;
    if (form.hidden) showFrame(page);
    showTally(page.tally);
    if (!after) {
      list.replaceChildren();
      cards.clear();
    }
    const added = page.findings.map((finding) => new FindingCard(finding, model, review));
    for (const card of added) cards.set(card.finding.id, card);
    list.append(...added.map((card) => card.root));
    const clean = `The audit flags none of the ${counted(page.pairs, "pair")}.`;
    if (!list.firstChild) list.append(element("p.card.empty", page.kinds.length ? "No finding fits." : clean));
    lastRank = page.findings.at(-1)?.rank ?? after;
    more.hidden = !page.more;
    more.textContent = `Show more (${number(page.more)} left)`;
    return added[0]?.root;
  }

  list.addEventListener("focusin", ({ target }) => {
    const isNearEnd = [...list.children].slice(-AHEAD).includes(target);
    if (isNearEnd && !more.hidden && !loading) load(lastRank);
  });
  progress.onkeydown = ({ key }) => key === "ArrowUp" && list.lastElementChild.focus();
  filters.onchange = () => load(0);
  more.onclick = async () => !loading && (await load(lastRank))?.focus();

  const languages = form.querySelector("fieldset");
  [form.source_lang.value, form.target_lang.value] = [model.source_lang ?? "", model.target_lang ?? ""];
  form.format.onchange = () => {
    languages.hidden = languages.disabled = !["tmx", "xliff"].includes(form.format.value);
  };
  const fetchPart = whileBusy(({ value }) => queue(() => download(routeOf(`review/download?part=${value}&${filled(form)}`))));
  form.onsubmit = (event) => {
    event.preventDefault();
    fetchPart({ currentTarget: event.submitter });
  };

  return async () => {
    if (!form.hidden) return;
    list.replaceChildren(element("p.card.empty.busy", "Auditing the memory…"));
    try {
      (await load(0))?.focus({ preventScroll: true });
    } catch ({ message }) {
      list.replaceChildren(element("p.card.empty.fault", message));
    }
  };
}
