"""In the built site, replaces each link to a model card, which is outside docs/, by the card."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
_CARD_LINK = re.compile(r"^- \[.*\]\(\.\./\.\./(plugins/.*/README\.md)\)$", re.MULTILINE)


def on_page_markdown(markdown: str, **_: object) -> str:
    return _CARD_LINK.sub(lambda match: (ROOT / match[1]).read_text(encoding="utf-8"), markdown)
