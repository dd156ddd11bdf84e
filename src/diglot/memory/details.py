"""What a stored pair has besides its text and its place. Equal sets of details are kept once."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from diglot.core.arrays import Array, Int32s, Int64s
from diglot.core.columns import Column, column_bytes, column_from_bytes, column_of
from diglot.core.printing import json_text
from diglot.corpus.pairs import DETAILS, Batch, PluralForm, Stretch
from diglot.text.codes import Code

_NAMES = [name for name in DETAILS if name != "unit"]
_TYPES = {"source_codes": Code, "target_codes": Code, "_stretches": Stretch}


class Details(NamedTuple):
    """Pair n has the JSON object `records[numbers[n]]`. `date_ranks` rise with time."""

    numbers: Int32s
    records: Column
    date_ranks: Int32s

    @classmethod
    def build(cls, batches: Iterable[Batch]) -> Self:
        known: dict[tuple[Any, ...], int] = {}
        numbers = np.array(
            [
                known.setdefault(values, len(known))
                for batch in batches
                for values in zip(*map(batch.column, _NAMES), strict=True)
            ],
            np.int32,
        )
        records = [{k: v for k, v in zip(_NAMES, one, strict=True) if v} for one in known]
        dates = ["", *(record.get("changed") or record.get("created", "") for record in records)]
        date_ranks = np.unique(dates, return_inverse=True)[1][1:].astype(np.int32)
        return cls(numbers, column_of(list(map(json_text, records))), date_ranks[numbers])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], pairs: int) -> Self:
        if "details" not in arrays:  # format 1
            return cls(np.zeros(pairs, np.int32), column_of(["{}"]), np.zeros(pairs, np.int32))
        records = column_from_bytes(arrays["detail_records"], arrays["detail_records_offsets"])
        return cls(arrays["details"], records, arrays["date_ranks"])

    def to_arrays(self) -> dict[str, Array]:
        text, offsets = column_bytes(self.records)
        arrays = {"details": self.numbers, "date_ranks": self.date_ranks}
        return arrays | {"detail_records": text, "detail_records_offsets": offsets}

    def select(self, chosen: Int64s) -> "Details":
        return Details(self.numbers[chosen], self.records, self.date_ranks[chosen])

    def of_pair(self, number: int) -> dict[str, Any]:
        """As keywords for `Pair`."""
        text = self.records[self.numbers[number]].as_py()
        fields = {name: _frozen(value) for name, value in json.loads(text).items()}
        for name in fields.keys() & _TYPES.keys():
            fields[name] = tuple(_TYPES[name](*values) for values in fields[name])
        if "form" in fields:
            fields["form"] = PluralForm(*fields["form"])
        return fields


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
