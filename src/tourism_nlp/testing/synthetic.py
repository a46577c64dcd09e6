"""Synthetic reviews in an installed language."""

from tourism_nlp import registry
from tourism_nlp.errors import InputError


def made_up(
    language: str, n: int, seed: int = 0, *, clauses: float = 3
) -> tuple[list[str], list[int]]:
    """Return `n` reviews in `language` and their stars, as `ReviewTemplates.generate` does."""
    templates = {
        installed.name: installed.review_templates
        for installed in registry.get_languages()
        if installed.review_templates
    }
    if language not in templates:
        raise InputError(f"Reviews can be generated in {', '.join(templates)}, not {language!r}.")
    return templates[language].generate(n, seed, clauses)
