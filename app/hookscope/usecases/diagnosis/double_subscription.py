"""Noticing that one event arrives under two secrets."""

from hookscope.i18n import _
from hookscope.model.cause import Explanation
from hookscope.model.delivery import Delivery
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import Verdict
from hookscope.store import explanations
from hookscope.store import sources as source_store
from hookscope.text import visible
from hookscope.usecases.diagnosis.verdict_text import Remark
from hookscope.usecases.workspace import Workspace

_SIMULTANEOUS_MS = 10_000


def double_subscription_remark(
    workspace: Workspace, delivery: Delivery, explanation: Explanation
) -> Remark | None:
    """Returns a remark if two subscriptions seem to have sent this event.

    A retry after a rotation also involves two secrets, but gets no remark.
    """
    secret_id = delivery.secret_id or explanation.secret_id
    unexplained = delivery.verdict is Verdict.BAD_SIGNATURE and not explanation.causes
    if delivery.event_id is None or not (secret_id or unexplained):
        return None
    twins = explanations.verified_under_others(workspace.log, delivery, secret_id)
    secrets = {secret.id: secret for secret in source_store.signing_secrets(workspace.log)} if twins else {}
    for twin in twins:
        first, second = sorted((delivery, twin), key=lambda each: each.received_at)
        together = second.received_at - first.received_at < _SIMULTANEOUS_MS
        imported = any(each.source.startswith(IMPORT_PREFIX) for each in (delivery, twin))
        theirs, ours = secrets.get(twin.secret_id or 0), secrets.get(secret_id or 0)
        if theirs is None or (imported and twin.source != delivery.source):
            continue
        if any(each and each.retired_at and each.retired_at <= second.received_at for each in (ours, theirs)):
            continue
        if ours and (together or first.answered):
            text = _(
                "This event came under “{ours}” here and under “{theirs}” as #{id}, so two subscriptions "
                "send it. Delete one at the vendor, or expect each event twice."
            )
            message = text.format(ours=ours.label, theirs=theirs.label, id=twin.id)
            return Remark(None, visible(message), twin.id)
        if secret_id is None and together:
            text = _(
                "The same event came at the same time as #{id}, which was verified. If that goes on, look "
                "for a second subscription whose secret is not held here."
            )
            return Remark(None, text.format(id=twin.id), twin.id)
    return None
