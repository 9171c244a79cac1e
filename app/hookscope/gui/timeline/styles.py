"""The icons and tones of a document's state and problems, for the list and the drawing alike."""

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.text_runs import TextRun
from hookscope.i18n import _
from hookscope.usecases.timeline.documents import Document

_OUTCOMES = {
    "open": ("clock", Tone.MUTED),
    "accepted": ("good", Tone.GOOD),
    "rejected": ("bad", Tone.BAD),
    "needs_person": ("warning", Tone.WARNING),
}
FINDINGS = {
    "missing": ("warning", Tone.BAD),
    "conflict": ("conflict", Tone.BAD),
    "too_often": ("conflict", Tone.BAD),
    "out_of_order": ("late", Tone.WARNING),
    "repeat": ("repeat", Tone.REPEAT),
    "unanswered": ("refresh", Tone.BAD),
    "stray": ("bad", Tone.BAD),
    "not_seen": ("unknown", Tone.WARNING),
    "awaited": ("clock", Tone.MUTED),
    "unordered": ("unknown", Tone.MUTED),
}


def outcome_run(document: Document, *, chip: bool = False) -> TextRun:
    icon, tone = _OUTCOMES[document.outcome]
    return TextRun(document.state_name, tone, icon if document.timeline.state else None, chip)


def finding_runs(document: Document) -> list[TextRun]:
    looks = [(each.brief, *FINDINGS[each.code]) for each in document.findings]
    chips = [TextRun(brief, tone, icon, chip=True) for brief, icon, tone in looks]
    return chips or [TextRun(_("Once each, in order"), Tone.MUTED, "check")]
