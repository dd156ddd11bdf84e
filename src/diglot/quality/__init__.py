"""Translation quality scores with error bars. Needs the `neural` extra."""

from diglot.core.errors import import_extra

for _module in ("torch", "tokenizers", "yaml"):
    import_extra(_module, "neural")
