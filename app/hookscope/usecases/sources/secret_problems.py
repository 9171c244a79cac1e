"""What may be wrong with a source's secrets: one that cannot be read, or one that never arrived."""

from collections.abc import Callable, Iterable

from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.source import Secret, Storage
from hookscope.model.verdict import TRY_AGAIN, Verdict
from hookscope.store import secret_requests
from hookscope.store import sources as source_store
from hookscope.store.database import Log
from hookscope.store.secret_requests import SecretRequest
from hookscope.text import local_time
from hookscope.usecases.workspace import Workspace

_KEYRING_TIMEOUT = 2.0


def unreadable_text(workspace: Workspace, secret: Secret) -> str:
    """Says why the last attempt to read a secret gave nothing."""
    if secret.storage is Storage.ENVIRONMENT:
        text = _("The environment variable {variable} is not set.")
    elif secret.storage is Storage.MEMORY:
        text = _("“{label}” of {source} was held only in a window's memory. Enter it again.")
    elif workspace.vault.has_lost(secret):
        text = _("“{label}” of {source} is gone from the keyring. Enter it again, or get a new one.")
    elif workspace.vault.is_locked(secret):
        text = _("“{label}” of {source} cannot be read. Unlock the keyring and try again.")
    else:
        text = _("“{label}” of {source} is kept in a keyring, and none can be reached from here.")
    return text.format(variable=secret.entry, label=secret.label, source=secret.source)


def gone_secrets(workspace: Workspace, secrets: Iterable[Secret]) -> list[Secret]:
    """Returns those for which the keyring answers that it has no entry. It waits only briefly."""
    stored = [each for each in secrets if each.storage is Storage.KEYRING]
    unasked = [each for each in stored if not workspace.vault.is_locked(each)]  # One unlock prompt is enough.
    workspace.vault.keys(unasked, _KEYRING_TIMEOUT)
    return list(filter(workspace.vault.has_lost, stored))


def interrupted_requests(workspace: Workspace) -> list[SecretRequest]:
    """Returns the rotations and creations whose secret may have been issued and never received."""
    return secret_requests.interrupted(workspace.log)


def interruption_text(request: SecretRequest) -> str:
    if request.url is None:
        text = _(
            "A rotation of the secret of {source} (subscription {id}) was interrupted at {time}. The vendor "
            "may now sign with a secret that Hookscope never received. Rotate it again."
        )
    else:
        text = _(
            "The creation of a subscription of {source} for {url} was interrupted at {time}. It may exist, "
            "with a secret that Hookscope never received. If it is listed, rotate its secret; if not, create "
            "it again."
        )
    time = local_time(request.started_at, precision="seconds")
    return text.format(source=request.source, id=request.subscription_id, url=request.url, time=time)


def report_interruptions(workspace: Workspace, warn: Callable[[str], object]) -> None:
    """Has `warn` told of each interrupted request when the log is opened, if it ever is."""

    def report(log: Log) -> None:
        for each in secret_requests.interrupted(log):
            hint = _("`hookscope secret dismiss {source}` ends this warning.").format(source=each.source)
            warn(" ".join([interruption_text(each), hint]))

    workspace.on_opened = report


def dismiss_interruptions(workspace: Workspace, source_name: str) -> None:
    secret_requests.resolve_all(workspace.log, source_name)


def gone_text(workspace: Workspace, delivery: Delivery) -> str | None:
    """Explains a delivery that was answered 503, if a secret of its source is gone from the keyring."""
    if delivery.verdict is not Verdict.UNVERIFIED or delivery.status != TRY_AGAIN:
        return None
    gone = gone_secrets(workspace, source_store.signing_secrets(workspace.log, delivery.source))
    return " ".join(unreadable_text(workspace, each) for each in gone) or None


def interruptions_before(workspace: Workspace, delivery: Delivery) -> list[str]:
    """Describes the interrupted requests that may be why no secret verified a delivery."""
    if delivery.verdict not in (Verdict.BAD_SIGNATURE, Verdict.UNVERIFIED):
        return []
    return [
        interruption_text(each)
        for each in interrupted_requests(workspace)
        if each.source == delivery.source and each.started_at <= delivery.received_at
    ]
