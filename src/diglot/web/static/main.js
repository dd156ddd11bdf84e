// Shows the view that the address names, for the model that it names. A view starts when it is first shown.

import { get, useModel } from "./api.js";
import { setSharedFolder } from "./dom.js";
import { startExplore } from "./explore.js";
import { startFiles } from "./files.js";
import { startPredict } from "./predict.js";
import { startReview } from "./review.js";
import { startTranslate } from "./translate.js";

const VIEWS = {
  translation: { translate: startTranslate, files: startFiles, explore: startExplore, review: startReview },
  language: { predict: startPredict },
};

function titleOf({ name, source_lang, target_lang }) {
  const languages = source_lang ? `${source_lang} → ${target_lang}` : target_lang;
  return target_lang ? `${languages} · ${name}` : name;
}

/** Each model has its own page, so nothing of one is left on the screen of another. */
function offerModels(models, chosen) {
  const [name, choice] = ["model-name", "model"].map((id) => document.getElementById(id));
  name.textContent = models.length > 1 ? "" : titleOf(chosen);
  choice.hidden = models.length < 2;
  choice.append(...models.map((one) => new Option(titleOf(one), one.name, false, one === chosen)));
  choice.onchange = () => {
    const hash = location.hash.startsWith("#files") ? "#files" : location.hash;
    location.assign(`?${new URLSearchParams({ model: choice.value })}${hash}`);
  };
}

function run({ models, limits }) {
  const asked = new URLSearchParams(location.search).get("model");
  const chosen = asked ? models.find((one) => one.name === asked) : models[0];
  offerModels(models, chosen ?? models[0]);
  if (!chosen) return location.replace(location.pathname);
  useModel(chosen.name, chosen === models[0]);
  setSharedFolder(chosen.folder);
  const views = VIEWS[chosen.kind];
  const names = Object.keys(views);
  const started = {};

  function show() {
    const [wanted, query] = location.hash.slice(1).split("?");
    const shown = names.includes(wanted) ? wanted : names[0];
    document.body.dataset.view = shown;
    for (const name of names) {
      const tab = document.querySelector(`nav a[href^="#${name}"]`);
      tab.hidden = false;
      tab.ariaCurrent = name === shown ? "page" : null;
      document.getElementById(name).hidden = name !== shown;
      if (name === shown) document.title = `${tab.textContent} · ${chosen.name} · diglot`;
    }
    started[shown] ??= views[shown](document.getElementById(shown), { ...chosen, limits });
    started[shown](new URLSearchParams(query));
  }

  addEventListener("hashchange", show);
  show();
}

get("info").then(run);
