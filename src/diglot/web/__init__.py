"""The JSON API and the workbench that `diglot serve` offers. Needs the `web` extra."""

from diglot.core.errors import import_extra

for _module in ("fastapi", "uvicorn"):
    import_extra(_module, "web")
