"""Running a call that brings a secret, so that neither a failure nor an interruption loses it."""

import signal
from collections.abc import Callable, Mapping

import click

from hookscope.cli.common import print_json, say, warn
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.secrets.system_keyring import KeyringError
from hookscope.usecases.sources.secrets import check_keyring_writable
from hookscope.usecases.subscriptions.create_rotate import IssuedSecret, UnsavedSecret
from hookscope.usecases.workspace import Workspace

_INTERRUPTIONS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]

print_secret_option = click.option(
    "--print-secret", is_flag=True, help="Print the new secret, and do not store it. Needs no keyring."
)


def run_for_new_secret(
    workspace: Workspace,
    api_call: Callable[..., IssuedSecret],
    done: str,
    print_secret: bool,
    as_json: bool,
    about: Mapping[str, object] | None = None,
) -> None:
    """Runs an API call that issues a secret, and reports the result.

    A secret that could not be stored is printed to standard output, as a last resort. The keys of `about`
    are added to the JSON record.
    """
    if not print_secret:
        _check_keyring(workspace)
    unsaved: list[UnsavedSecret] = []
    # An interruption between the vendor's reply and the keyring would cost the secret.
    handlers = {each: signal.signal(each, _ask_to_wait) for each in _INTERRUPTIONS}
    record: dict[str, object] = {}
    try:
        issued = api_call(unsaved.append, store=not print_secret)
        record = {"id": issued.subscription_id, "secret_id": issued.secret and issued.secret.id}
    finally:
        record |= {"secret" if each.is_secret else "reply": each.text for each in unsaved}
        if as_json and record:
            print_json([{**(about or {}), **record}])
        else:
            for each in unsaved:
                say(each.text)
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if failures := [each.reason for each in unsaved if not (print_secret and each.is_secret)]:
        printed = _("It is printed on standard output: copy it now.")
        raise HookscopeError(" ".join([*failures, printed, *issued.notes]))
    if issued.withheld:
        subscription = _("Subscription {id} exists.").format(id=issued.subscription_id)
        raise HookscopeError(" ".join([subscription, *issued.notes]))
    advise(*issued.notes)
    if not as_json:
        (warn if print_secret else say)(done.format(id=issued.subscription_id or "?"))
        if issued.secret:
            say(
                _("Its secret is #{number} of {source}.").format(
                    number=issued.secret.id, source=issued.secret.source
                )
            )


def advise(*warnings: str | None) -> None:
    for warning in filter(None, warnings):
        warn(warning)


def _check_keyring(workspace: Workspace) -> None:
    """Checks the keyring while Ctrl+C still works, since a locked one may keep the user waiting."""
    try:
        check_keyring_writable(workspace)
    except KeyringError as error:
        advice = _("{problem} Nothing was changed at the vendor. With --print-secret no keyring is needed.")
        raise HookscopeError(advice.format(problem=error)) from None


def _ask_to_wait(*_details: object) -> None:
    warn(_("Waiting for the vendor's reply, which may hold the only copy of a secret."))
