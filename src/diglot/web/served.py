"""The models of one server, and how a request chooses among them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from diglot.core.errors import InputError
from diglot.core.files import PathLike
from diglot.core.progress import log
from diglot.core.store import model_kind
from diglot.corpus.pairs import Languages
from diglot.lm.model import LanguageModel
from diglot.memory.completion.sourceless import SourcelessCompleter
from diglot.memory.model import KIND, TranslationModel
from diglot.text.languages import EXACT, OTHER, closeness, normal_tag, regions_differ

UNNAMED = Languages()


@dataclass(frozen=True)
class Served:
    """`name` is unique in its server, and fit for a URL's path."""

    name: str
    path: Path
    languages: Languages
    sourceless: SourcelessCompleter
    translation_model: TranslationModel | None

    def __str__(self) -> str:
        pair = " to ".join(tag or "?" for tag in self.languages)
        return f"{self.name} ({pair if any(self.languages) else 'no languages named'})"

    @property
    def model(self) -> TranslationModel:
        if self.translation_model is None:
            raise InputError(f"{self.name} is a language model, which only predicts")
        return self.translation_model


def load_models(
    paths: Sequence[PathLike],
    languages: Mapping[str, Languages] | None = None,
    default: Languages = UNNAMED,
) -> list[Served]:
    """`languages`, by path or name, overrule a model's own. `default` fills those that it lacks."""
    places = list(dict.fromkeys(Path(path).resolve() for path in paths))
    given = {Path(path).resolve(): path for path in paths}
    names = _names(places)
    told = {}
    for key, pair in (languages or {}).items():
        place = places[names.index(key)] if key in names else Path(key).resolve()
        if place not in places:
            raise InputError(f"--languages names {key!r}, and the models are {', '.join(names)}")
        told[place] = pair
    models: list[Served] = []
    for name, place in zip(names, places, strict=True):
        path = given[place]
        model = TranslationModel.load(path) if model_kind(path) == KIND else None
        own = (model.source_lang, model.target_lang) if model else UNNAMED
        tags = zip(told.get(place, UNNAMED), own, default, strict=True)
        pair = Languages(*(first or second or third for first, second, third in tags))
        spacing = model._habits.spacing if model else None
        served = Served(
            name, place, pair, SourcelessCompleter(LanguageModel.load(path), spacing), model
        )
        if twin := next((one for one in models if _same_pair(one, served)), None):
            log.warning(f"{twin} answers for its languages; ask for {name} by name")
        models.append(served)
    return models


def by_languages(models: Sequence[Served], wanted: Languages) -> Served:
    """The closest by target language, then by source language, then the first."""

    def fit(served: Served) -> list[int]:
        source, target = served.languages
        # Many catalogs name only the language that they translate into.
        return [_fit(wanted[1], target), _fit(wanted[0], source) if source else 1]

    fitting = [one for one in models if all(fit(one)) and any(one.languages)]
    if not fitting:
        pair = " to ".join((tag or "any")[:35] for tag in wanted)
        raise HTTPException(404, f"no model translates {pair}; {_listed(models)}")
    return max(fitting, key=fit)


async def _chosen(request: Request) -> Served:
    models: list[Served] = request.app.state.models
    if not request.scope["query_string"]:
        return models[0]
    asked = request.query_params.get
    if name := asked("model"):
        if not (served := next((one for one in models if one.name == name), None)):
            raise HTTPException(404, f"there is no model {name[:100]!r}; {_listed(models)}")
        return served
    wanted = Languages(asked("source_lang"), asked("target_lang"))
    return by_languages(models, wanted) if any(wanted) else models[0]


# As the type of a route's parameter, it gives the model that the request's address asks for.
Chosen = Annotated[Served, Depends(_chosen)]


def _fit(wanted: str | None, tag: str | None) -> int:
    """0 for none. "de" suits "de-DE" better than "de-AT" does."""
    if not wanted:
        return 2 * EXACT
    rank = closeness(wanted, tag) if tag else OTHER
    return 2 * rank - bool(rank and tag and regions_differ(wanted, tag))


def _same_pair(one: Served, other: Served) -> bool:
    first, second = ([normal_tag(tag or "") for tag in own.languages] for own in (one, other))
    return first == second and any(first)


def _listed(models: Sequence[Served]) -> str:
    advice = "" if all(any(one.languages) for one in models) else "; see --languages"
    return f"this server has {', '.join(map(str, models))}{advice}"


def _names(places: Sequence[Path]) -> list[str]:
    """The folder's name. Namesakes get their parent's before it, and if need be a number."""
    names: list[str] = []
    for place in places:
        is_shared = sum(place.name == other.name for other in places) > 1
        name = re.sub(r"[^\w.-]", "_", f"{place.parent.name}-" * is_shared + place.name)
        names.append(f"{name}-{len(names) + 1}" if name in names else name)
    return names
