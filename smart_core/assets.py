"""Where the bundled model, cases, example cars and icon are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries its share of the checkout's `assets` folder inside the package.
IS_CHECKOUT = not (_PACKAGE / "bundled").is_dir()
ASSETS = _PACKAGE.parent / "assets" if IS_CHECKOUT else _PACKAGE / "bundled"

MODEL = ASSETS / "model.safetensors"
CORPUS = ASSETS / "corpus"
EXAMPLES = ASSETS / "examples"
SPOILERS = ASSETS / "spoilers"
MODEL_CARD = (_PACKAGE.parent if IS_CHECKOUT else ASSETS) / "docs" / "model-card.md"
ICON = ASSETS / "icon.svg"
# Held-out cases that keep their mesh and dense fields, for the viewer, by campaign index.
SHOWCASES = {0: "Fastback", 18: "Ahmed-like body", 27: "Saloon in a crosswind"}


def case_name(index: int) -> str:
    return f"case-{index:04d}"
