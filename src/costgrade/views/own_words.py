"""The user's own title and notes, on any view."""

from dataclasses import replace

from costgrade.render.blocks import View
from costgrade.studies.own_words import OwnWords


def in_own_words(view: View, own: OwnWords) -> View:
    """The notes follow the summary, a paragraph to each line."""
    notes = [line.strip() for line in (own.notes or "").splitlines() if line.strip()]
    notes[:1] = [f"Notes: {line}" for line in notes[:1]]
    return replace(
        view,
        title=" ".join((own.title or "").split()) or view.title,
        summary=[*view.summary, *notes],
        headline=view.headline and replace(view.headline, sentences=[*view.headline.sentences, *notes]),
    )
