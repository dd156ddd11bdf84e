"""The tmserver protocol, by which Weblate and Virtaal ask a translation memory."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query
from starlette.convertors import PathConvertor, register_url_convertor

from diglot.corpus.pairs import Languages, Pair
from diglot.memory.model import TranslationModel
from diglot.memory.results import MAX_CHARACTERS, percent
from diglot.text.languages import OTHER, closeness, normal_tag, primary_language, written_language
from diglot.text.messages.message import Message, Part
from diglot.text.messages.parser import parse_message, parse_translation
from diglot.web.answers import _Answer
from diglot.web.queries import MAX_K
from diglot.web.served import Served, by_languages

# Weblate sends "[X7X]" for a placeholder or a tag, and puts its own back into the answer.
_MASK = re.compile(r"\[X\d+X\]")
_USUAL_SOURCE = "en"  # many catalogs name only their target


class _AnyText(PathConvertor):
    regex = "(?s:.*)"  # line breaks too


register_url_convertor("text", _AnyText())


class LanguageLists(_Answer):
    sourceLanguages: list[str]  # noqa: N815
    targetLanguages: list[str]  # noqa: N815


class Candidate(_Answer):
    source: str
    target: str
    quality: int
    """From 0 to 100. Only the very same source has 100."""


def tmserver_routes(models: Sequence[Served]) -> APIRouter:
    router = APIRouter(prefix="/tmserver", tags=["tmserver"])
    named = [one for one in models if one.translation_model and one.languages.target]

    @router.get("/languages", include_in_schema=False)
    @router.get("/languages/")
    def languages() -> LanguageLists:
        """The models' languages, in each spelling that clients look for."""
        pairs = [(one.languages.source or _USUAL_SOURCE, one.languages.target) for one in named]
        sources, targets = (
            list(dict.fromkeys(name for pair in pairs for name in _spellings(pair[side] or "")))
            for side in range(2)
        )
        return LanguageLists(sourceLanguages=sources, targetLanguages=targets)

    @router.get("/{source}/{target}/unit/{text:text}")
    def unit(
        source: str,
        target: str,
        text: Annotated[str, Path(max_length=MAX_CHARACTERS)],
        min_similarity: Annotated[float, Query(ge=0, le=100)] = 50,
        max_candidates: Annotated[int, Query(ge=1, le=MAX_K)] = 5,
    ) -> list[Candidate]:
        """The closest pairs, best first. A pair of languages that no model has gives none."""
        if not named:
            raise HTTPException(404, "no model names its target language; see --languages")
        try:
            model = by_languages(named, Languages(source, target)).model
        except HTTPException:  # clients ask for every source with every target
            return []
        found = _candidates(model, text, max_candidates, min_similarity / 100)
        distinct = {(one.source, one.target): one for one in found}  # masks can make two alike
        ranked = sorted(distinct.values(), key=lambda one: -one.quality)
        return [one for one in ranked if one.quality >= min_similarity][:max_candidates]

    return router


def _spellings(tag: str) -> list[str]:
    """Weblate compares letter for letter, and knows "zh-CN" as "zh_hans"."""
    names = [normal_tag(tag)]
    language = primary_language(tag)
    if language == "zh" or written_language(language) != written_language(tag):
        names.append(written_language(tag))
    if closeness(written_language(language), written_language(tag)) != OTHER:
        names.append(language)
    return [name.lower().replace("-", "_") for name in names]


def _candidates(model: TranslationModel, text: str, k: int, least: float) -> Iterator[Candidate]:
    masks = _MASK.findall(text)
    if not masks:
        for match in model.matches(text, k, min_similarity=max(least, 0.01)):
            yield _candidate(match.pair.source, match.pair.target, match.similarity)
        return
    # Which placeholders they stand for is unknown, so each match is tried with its own.
    for match in model.matches(_MASK.sub("%s", text), 4 * k, min_similarity=max(least / 2, 0.01)):
        pair, similarity = match.pair, match.similarity
        source = parse_message(pair.source, (), pair.syntax)
        if len(parts := _maskable(source)) != len(masks):
            yield _candidate(pair.source, pair.target, similarity)
            continue
        written = map(source.markup, parts)
        restored = _MASK.sub(lambda _: next(written), text)  # noqa: B023
        again = model.matches(restored, 4 * k, min_similarity=similarity)
        similarity = next((one.similarity for one in again if one.pair == pair), similarity)
        masked_source, masked_target = _masked(pair, source, masks)
        yield _candidate(masked_source, masked_target, similarity)


def _candidate(source: str, target: str, similarity: float) -> Candidate:
    return Candidate(source=source, target=target, quality=percent(similarity))


def _maskable(message: Message) -> list[Part]:
    return [part for part in message.parts if part.arguments or part in message.tags]


def _masked(pair: Pair, source: Message, masks: list[str]) -> Iterator[str]:
    """Both sides. A mask can only bring back what the source has, so "%2$s" for "%s" stays."""

    def identity(message: Message, part: Part) -> object:
        return message.markup(part), [argument.key for argument in part.arguments]

    own = [identity(source, part) for part in _maskable(source)]
    for message in (source, parse_translation(pair.target, source, (), pair.syntax)):
        text, free = message.text, dict(enumerate(own))
        for part in reversed(_maskable(message)):
            at = max((n for n in free if free[n] == identity(message, part)), default=None)
            if at is not None:
                text = text[: part.start] + masks[at] + text[part.end :]
                del free[at]
        yield text
