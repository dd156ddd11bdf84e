"""What the editor asks about a pair that stands in no file."""

from collections.abc import Mapping, Sequence

from fastapi import APIRouter

from diglot.audit.edits import Target, UnitForms
from diglot.audit.terms.glossary import Glossary
from diglot.corpus.pairs import Pair
from diglot.translate.proposals import Proposal, propose
from diglot.web import units
from diglot.web.file_types import Proposals, Proposed
from diglot.web.lane import Lane
from diglot.web.queries import PairQuery, SourceQuery
from diglot.web.served import Chosen, Served


def editing_routes(glossaries: Mapping[str, Glossary]) -> APIRouter:
    """`glossaries` are by the model's name."""
    router, lane = APIRouter(tags=["Typing"]), Lane()

    @router.post("/check")
    async def check(query: PairQuery, served: Chosen) -> units.Checked:
        """What the rules and the glossary say of a pair, and the terms that its source has."""

        def checked() -> units.Checked:
            unit = UnitForms.alone(_pair_of(query.source, served))
            glossary = glossaries.get(served.name)
            pairs = unit.edited([query.target])
            return units.checked(unit.pairs, pairs, unit.problems(pairs, glossary), glossary)

        return await lane.run(checked)

    @router.post("/proposals")
    async def proposals(query: SourceQuery, served: Chosen) -> Proposals:
        """What the memory makes of a source, with a near match repaired."""
        pairs = [_pair_of(query.source, served)]
        return proposals_of(pairs, await lane.run(propose, served.model, pairs))

    return router


def _pair_of(source: str, served: Served) -> Pair:
    return Pair(
        source, "", source_lang=served.languages.source, target_lang=served.languages.target
    )


def proposals_of(pairs: Sequence[Pair], proposals: Sequence[Proposal | None]) -> Proposals:
    return Proposals(
        proposals=[
            Proposed(
                target=units.target_of(pair, Target.of(one.pair)),
                similarity=one.similarity,
                changed_spans=list(one.changed_spans),
                origin=one.provenance.note,
            )
            if one
            else None
            for pair, one in zip(pairs, proposals, strict=True)
        ]
    )
