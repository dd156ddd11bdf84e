// Shows the view that the address names. A view starts when it is first shown.

import { get } from "./api.js";
import { startExplore } from "./explore.js";
import { startPredict } from "./predict.js";
import { startReview } from "./review.js";
import { startTranslate } from "./translate.js";

const VIEWS = {
  translation: { translate: startTranslate, explore: startExplore, review: startReview },
  language: { predict: startPredict },
};

function run(info) {
  const views = VIEWS[info.kind];
  const names = Object.keys(views);
  const started = {};

  function show() {
    const [wanted, query] = location.hash.slice(1).split("?");
    const shown = names.includes(wanted) ? wanted : names[0];
    for (const name of names) {
      const tab = document.querySelector(`nav a[href="#${name}"]`);
      tab.hidden = false;
      tab.ariaCurrent = name === shown ? "page" : null;
      document.getElementById(name).hidden = name !== shown;
      if (name === shown) document.title = `${tab.textContent} · ${info.name} · diglot`;
    }
    started[shown] ??= views[shown](document.getElementById(shown), info);
    started[shown](new URLSearchParams(query));
  }

  document.getElementById("model-name").textContent = info.name;
  addEventListener("hashchange", show);
  show();
}

get("info").then(run);
