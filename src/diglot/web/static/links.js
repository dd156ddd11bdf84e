// A pair's word links: two rows of tokens, and a curve for each link, the surer the bolder.

import { direction, element, percent } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const HEIGHT = 64;
const UNSURE = 0.7;

export function drawLinks({ source, target, links, confidences }) {
  const sides = [source, target];
  const tokens = sides.map((side) => side.map(({ text }) => element("span.token", element("bdi", text))));
  const rows = sides.map((side, n) =>
    element("div.tokens", { dir: direction(side.map(({ text }) => text).join("")) }, tokens[n]),
  );
  const canvas = document.createElementNS(SVG, "svg");
  canvas.setAttribute("height", HEIGHT);
  const best = target.map(() => 0);
  const drawn = links.map(([i, j], n) => {
    const confidence = confidences[n];
    const curve = canvas.appendChild(document.createElementNS(SVG, "path"));
    curve.style.setProperty("--confidence", confidence);
    curve.classList.toggle("unsure", confidence < UNSURE);
    best[j] = Math.max(best[j], confidence);
    const label = `${source[i].text} – ${target[j].text}: ${percent(confidence)}`;
    return { curve, label, ends: [tokens[0][i], tokens[1][j]] };
  });
  for (const { ends } of drawn) for (const end of ends) end.classList.add("linked");
  tokens[1].forEach((token, j) => best[j] && token.append(element("small", { dir: "ltr" }, percent(best[j]))));

  const description = drawn.map(({ label }) => label).join(", ") || "No links";
  const sheet = element("div", rows[0], canvas, rows[1]);
  const figure = element("div.links", { role: "img", "aria-label": description }, sheet);

  figure.onpointerover = figure.onpointerleave = (event) => {
    const token = event.target.closest(".token");
    const lit = drawn.filter(({ ends }) => ends.includes(token));
    for (const node of figure.querySelectorAll(".lit")) node.classList.remove("lit");
    for (const { curve, ends } of lit) for (const node of [curve, ...ends]) node.classList.add("lit");
    if (token) token.title = lit.map(({ label }) => label).join("\n");
  };

  new ResizeObserver(() => {
    const middle = (token) => token.offsetLeft + token.offsetWidth / 2;
    const places = drawn.map(({ ends }) => ends.map(middle));
    places.forEach(([from, to], n) =>
      drawn[n].curve.setAttribute("d", `M${from} 2C${from} ${HEIGHT / 2} ${to} ${HEIGHT / 2} ${to} ${HEIGHT - 2}`),
    );
  }).observe(sheet);
  return figure;
}

/** A button that shows and hides, in `holder`, the links that `load` fetches. */
export function linksButton(holder, load) {
  const button = element("button.quiet", { value: "links", "aria-expanded": false }, "Links");
  button.onclick = async () => {
    holder.hidden = button.ariaExpanded === "true";
    button.ariaExpanded = !holder.hidden;
    if (!holder.firstChild) holder.replaceChildren(drawLinks(await load()));
  };
  return button;
}
