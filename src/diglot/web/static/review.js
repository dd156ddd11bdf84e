// Review: the audit's findings, to keep, fix or reject. The server keeps the decisions.

import { get, latestOnly, request, saveAs } from "./api.js";
import { counted, direction, element, isComposing, isSubmit, notify, number, percent, place, segment } from "./dom.js";
import { linksButton } from "./links.js";

const ACTIONS = { keep: ["Keep", "Kept"], fix: ["Fix", "Fixed"], reject: ["Reject", "Rejected"] };
const KEYS = { KeyK: "keep", KeyF: "fix", KeyR: "reject", KeyL: "links" };

const filled = (form) => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));

/** `decide(decision)` saves a decision, or withdraws it if that is null. */
function findingCard(finding, labels, decide) {
  const { pair, reasons, copies } = finding;
  const spans = (side) => reasons.flatMap((reason) => reason[`${side}_spans`]);
  const [state, target, holder] = [element("span.badge.state"), element("div"), element("div")];
  const buttons = Object.entries(ACTIONS).map(([action, [label]]) =>
    element("button", { value: action, onclick: () => choose(action) }, label),
  );
  const reasonRow = ({ kind, message }) => element("li", element("b", labels[kind]), " ", message);
  const card = element(
    "article.card.padded.finding",
    { tabIndex: 0, "aria-label": `Finding ${finding.rank}` },
    element(
      "header",
      element("span.badge.bad", { title: "The risk that the pair is wrong" }, percent(finding.risk)),
      element("ul", reasons.map(reasonRow)),
      state,
    ),
    element("div.pair", segment(pair.source, spans("source")), target),
    holder,
    element(
      "footer",
      element("p.facts", place(pair), copies > 1 && element("span", counted(copies, "copy", "copies"))),
      linksButton(holder, () => get(`review/findings/${finding.id}/links`)),
      buttons,
    ),
  );

  function draw() {
    const { action = "", target: fixed } = finding.decision ?? {};
    card.dataset.action = action;
    state.textContent = ACTIONS[action]?.[1] ?? "";
    for (const button of buttons) button.ariaPressed = button.value === action;
    const original = segment(pair.target, fixed ? [] : spans("target"));
    target.replaceChildren(...(fixed ? [element("del", original), segment(fixed)] : [original]));
  }

  async function settle(decision) {
    await decide(decision);
    finding.decision = decision;
    draw();
    ((decision && card.nextElementSibling) || card).focus();
  }

  function choose(action) {
    if (action === "fix") edit();
    else settle(finding.decision?.action === action ? null : { action });
  }

  function edit() {
    const value = finding.decision?.target ?? pair.target;
    const field = element("textarea", { value, dir: direction(value), required: true, "aria-label": "Corrected translation" });
    const cancel = () => {
      draw();
      card.focus();
    };
    const form = element(
      "form.fixing",
      field,
      element("button.primary", "Save"),
      element("button.quiet", { type: "button", onclick: cancel }, "Cancel"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      if (field.value !== pair.target) settle({ action: "fix", target: field.value });
      else settle({ action: "keep" });
    };
    field.oninput = () => (field.dir = direction(field.value));
    field.onkeydown = (event) => {
      if (isSubmit(event)) form.requestSubmit();
      else if (event.key === "Escape" && !isComposing(event)) cancel();
    };
    target.replaceChildren(form);
    field.focus();
  }

  card.onkeydown = (event) => {
    if (event.target.closest("form") || event.ctrlKey || event.metaKey || event.altKey) return;
    // By the letter or, on a keyboard of another script, by the key's place.
    const action = KEYS[/^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code];
    if (action && !event.repeat) card.querySelector(`button[value=${action}]`).click();
    else if (event.key === "ArrowDown") card.nextElementSibling?.focus();
    else if (event.key === "ArrowUp") card.previousElementSibling?.focus();
    else return;
    event.preventDefault();
  };
  draw();
  return card;
}

function setUpDownload(form) {
  const languages = form.querySelector("fieldset");
  form.format.onchange = () => {
    languages.hidden = languages.disabled = !["tmx", "xliff"].includes(form.format.value);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = event.submitter;
    button.disabled = true;
    try {
      const response = await request("GET", `api/review/download?part=${button.value}&${filled(form)}`);
      const [, encoded, plain] = response.headers.get("Content-Disposition").match(/''(.+)|"(.+)"/);
      saveAs(plain ?? decodeURIComponent(encoded), await response.blob());
      notify(response.headers.get("Diglot-Summary"));
    } finally {
      button.disabled = false;
    }
  };
}

export function startReview() {
  const [filters, list, more, progress, download] = ["filters", "findings", "more", "tally", "download"].map(
    (id) => document.getElementById(id),
  );
  const latest = latestOnly();
  let lastRank = 0;

  function showTally({ open, keep, fix, reject }) {
    const decided = keep + fix + reject;
    progress.querySelector("strong").textContent = number(decided);
    progress.querySelector("span").textContent = `of ${counted(decided + open, "finding")} decided`;
    progress.querySelector("progress").value = open ? decided / (decided + open) : 1;
    progress.lastElementChild.textContent = `${number(keep)} kept · ${number(fix)} fixed · ${number(reject)} rejected`;
  }

  function showFrame({ corpus, kinds }) {
    progress.hidden = download.hidden = false;
    if (!corpus) download.format.options[0].remove();
    filters.kind.append(...kinds.map(({ kind, label, count }) => new Option(`${label} (${number(count)})`, kind)));
  }

  async function load(after) {
    const review = await latest(get(`review?after=${after}&${filled(filters)}`));
    if (!review) return;
    if (download.hidden) showFrame(review);
    showTally(review.tally);
    const labels = Object.fromEntries(review.kinds.map(({ kind, label }) => [kind, label]));
    const cards = review.findings.map((finding) =>
      findingCard(finding, labels, async (decision) => {
        const path = `api/review/findings/${finding.id}`;
        showTally(await (await request(decision ? "PUT" : "DELETE", path, decision ?? undefined)).json());
      }),
    );
    if (!after) list.replaceChildren();
    list.append(...cards);
    const clean = `The audit flags none of the ${counted(review.pairs, "pair")}.`;
    if (!list.firstChild) list.append(element("p.card.empty", review.kinds.length ? "No finding fits." : clean));
    lastRank = review.findings.at(-1)?.rank ?? after;
    more.hidden = !review.more;
    more.textContent = `Show more (${number(review.more)} left)`;
    return cards[0];
  }

  list.addEventListener("focusin", ({ target }) => {
    if (target === list.lastElementChild && !more.hidden) load(lastRank);
  });
  filters.onchange = () => load(0);
  more.onclick = async () => (await load(lastRank))?.focus();
  setUpDownload(download);

  return async () => {
    if (!download.hidden) return;
    list.replaceChildren(element("p.card.empty.busy", "Auditing the memory…"));
    try {
      (await load(0))?.focus({ preventScroll: true });
    } catch ({ message }) {
      list.replaceChildren(element("p.card.empty.fault", message));
    }
  };
}
