"""The routes that put a question to a model. Their docstrings are the API's reference.

What takes about a millisecond is `async` and runs on the event loop, since a hop to a thread would
cost as much again. What may take seconds waits its turn in a `Lane`.
"""

from typing import TYPE_CHECKING

from fastapi import APIRouter

from diglot.align.bitext import MAX_TOKENS
from diglot.audit.run import audit as run_audit
from diglot.core.errors import InputError
from diglot.memory.model import TranslationModel
from diglot.tags.transfer import transfer_tags
from diglot.web import answers, queries
from diglot.web.lane import Lane
from diglot.web.served import Chosen

if TYPE_CHECKING:
    from diglot.quality.model import QualityModel

_QUICK_CHARACTERS = 500


def prediction_routes() -> APIRouter:
    router = APIRouter(tags=["Typing"])

    @router.post("/predict", response_model=answers.Predictions)
    async def predict(query: queries.PredictQuery, served: Chosen) -> object:
        """The likeliest next words, by the language model alone."""
        return served.sourceless.suggest(query.typed, query.k, accepted=query.accepted)

    return router


def typing_routes() -> APIRouter:
    router, lane = APIRouter(tags=["Typing"]), Lane()

    def completions(model: TranslationModel, query: queries.CompleteQuery) -> object:
        options = {"accepted": query.accepted, "continuation": query.continuation}
        return model.suggest(query.source, query.typed, query.k, **options)

    @router.post("/complete", response_model=answers.Completions)
    async def complete(query: queries.CompleteQuery, served: Chosen) -> object:
        """The likeliest next words of a translation, given its source."""
        if max(len(query.source), len(query.typed)) <= _QUICK_CHARACTERS:
            return completions(served.model, query)
        return await lane.run(completions, served.model, query)

    @router.post("/matches", response_model=answers.Matches)
    def matches(query: queries.MatchesQuery, served: Chosen) -> object:
        """The memory's closest pairs, with their differences."""
        found = served.model.matches(query.source, query.k, min_similarity=query.min_similarity)
        return {"matches": found}

    @router.post("/confirm", status_code=204, openapi_extra=queries.WRITES)
    def confirm(query: queries.ConfirmQuery, served: Chosen) -> None:
        """Add a translation to the memory, in place of one that its source was confirmed with."""
        served.model.confirm(query.source, query.target)

    @router.post("/withdraw", status_code=204, openapi_extra=queries.WRITES)
    def withdraw_confirmation(query: queries.WithdrawQuery, served: Chosen) -> None:
        """Take a source's confirmed translation out of the memory."""
        served.model.withdraw(query.source)

    return router


def word_routes() -> APIRouter:
    router, lane = APIRouter(tags=["Words"]), Lane()

    @router.post("/align", response_model=answers.Alignment)
    async def align(query: queries.PairQuery, served: Chosen) -> object:
        """The links between the words of a pair, each with its confidence."""
        for side, text in query:
            if (count := len(served.model._store.rules.split(text))) > MAX_TOKENS:
                raise InputError(f"{side} has {count:,} tokens, and the limit is {MAX_TOKENS:,}")
        return await lane.run(served.model.aligner.align_pair, query.source, query.target)

    @router.post("/lexicon", response_model=answers.Translations)
    def lexicon(query: queries.LexiconQuery, served: Chosen) -> object:
        """A word's likeliest translations. An unknown word has none."""
        return {"translations": served.model.look_up(query.word, side=query.side, k=query.k)}

    @router.post("/concordance", response_model=answers.Concordance)
    async def concordance(query: queries.ConcordanceQuery, served: Chosen) -> object:
        """Where a word or phrase occurs, grouped by its translation."""
        return await lane.run(
            served.model.concordance,
            query.phrase,
            side=query.side,
            k=query.k,
            examples=query.examples,
            skip=query.skip,
        )

    return router


def batch_routes() -> APIRouter:
    router, lane = APIRouter(tags=["Batches"]), Lane()

    @router.post("/tags", response_model=answers.Targets)
    async def tags(query: queries.PairsQuery, served: Chosen) -> object:
        """Each target, with the tags and placeholders that its source has."""
        tagged = await lane.run(transfer_tags, query.texts(), served.model)
        return {"targets": [pair.target for pair in tagged]}

    @router.post("/audit", response_model=answers.Audit)
    async def audit(query: queries.PairsQuery, served: Chosen) -> object:
        """The risk that each pair is wrong, with reasons."""
        return await lane.run(run_audit, query.texts(), model=served.model)

    return router


def quality_routes(model: "QualityModel") -> APIRouter:
    router, lane = APIRouter(tags=["Batches"]), Lane()

    @router.post("/quality", response_model=answers.Quality)
    async def quality(query: queries.QualityQuery) -> object:
        """A score with error bars for each translation, and for all together. Higher is better."""
        return await lane.run(
            model.score,
            [pair.source for pair in query.pairs],
            [pair.target for pair in query.pairs],
            query.references,
            level=query.level,
            source_lang=query.source_lang,
            target_lang=query.target_lang,
        )

    return router
