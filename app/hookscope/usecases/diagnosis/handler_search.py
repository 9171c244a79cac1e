"""Finds a handler's mistake by sending it one request, signed in many ways."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from hookscope.i18n import _
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.clock import now_ms
from hookscope.model.request import Request
from hookscope.model.response import Response, SendFailure
from hookscope.text import format_size, shortened, visible
from hookscope.usecases.diagnosis.causes import cause_title
from hookscope.usecases.diagnosis.handler_target import Exchange, Exchanger, HandlerTarget
from hookscope.usecases.diagnosis.variants import signed_variant
from hookscope.vendors.signing.causes.handler_mistakes import HandlerMistakes, Signing
from hookscope.vendors.signing.signature import random_secret, usable_key

MAX_REQUESTS = 160
MAX_BYTES = 256 << 20
_CONFIRMATIONS = "wvvrwwvrvvvw"
"""The order of the accepted variant, a wrong signature and the right one. It follows no cycle."""
_MAX_UNANSWERED = 3
_GATEWAY_STATUSES = (502, 503, 504)
_BODY_REFUSED = (413, 415)
_TOO_MANY_REQUESTS = 429


class DiagnosisOutcome(StrEnum):
    """How a diagnosis ended. Scripts rely on these values."""

    ACCEPTED = "accepted"
    ACCEPTS_ANY_SIGNATURE = "accepts_any_signature"
    CAUSE_FOUND = "cause_found"
    NOTHING_PROVED = "nothing_proved"


class Diagnosis(Struct, frozen=True):
    """What a handler's replies proved."""

    outcome: DiagnosisOutcome
    summary: str
    exchanges: tuple[Exchange, ...]
    decisive: Exchange
    """The exchange that the summary rests on."""
    causes: tuple[Cause, ...] = ()
    untried: tuple[str, ...] = ()
    """A sentence for each gap in the search."""


def address_cause(response: Response) -> Cause | None:
    """Returns the cause that a reply shows if the request never reached a handler."""
    status = response.status
    if status is None:
        if response.failure is SendFailure.UNREACHABLE:
            fix = _("Start the handler, and check the URL's host and port.")
        elif response.failure is SendFailure.TIMED_OUT:
            fix = _("See whether it is at a breakpoint, or waits for a body that a parser has already read.")
        else:
            fix = _("Read the handler's own output, and check whether the URL should be http or https.")
        return Cause(CauseCode.UNREACHABLE, f"{response.error} {fix}")
    if status in _GATEWAY_STATUSES:
        message = _("The URL answers {status}, as a proxy does while the handler is down. Start the handler.")
        return Cause(CauseCode.UNREACHABLE, message.format(status=status))
    if 300 <= status < 400:
        location = shortened(visible(response.header(b"location") or b"?"), 300)
        message = _(
            "The URL answers {status}, a redirect to {location}, which a vendor need not follow. Use the "
            "handler's final URL, and keep it clear of any login."
        )
        return Cause(CauseCode.WRONG_PATH, message.format(status=status, location=location))
    if status == 404:
        return Cause(
            CauseCode.WRONG_PATH, _("The URL answers 404. Check its path against the handler's route.")
        )
    if status == 405:
        message = _("The URL answers 405. Check its path, and that the handler's route takes POST.")
        return Cause(CauseCode.WRONG_PATH, message)
    return None


class HandlerSearch:
    """One diagnosis. A mistake is proved when its signing is always accepted and two others never are.

    Those two are the right signature, and the same signing with a random key.
    """

    def __init__(self, exchange: Exchanger, target: HandlerTarget, request: Request) -> None:
        self._exchange, self._target, self._request = exchange, target, request
        self.exchanges: list[Exchange] = []

    def send(self, title: str, request: Request, detail: str = "") -> Exchange:
        self.exchanges.append(replace(self._exchange(title, request, self._target), detail=detail))
        return self.exchanges[-1]

    def run(self, mistakes: HandlerMistakes, right: Exchange | None = None) -> Diagnosis:
        """Tries the mistakes in turn. `right` is the exchange with the right signature, if one was made."""
        right = right or self._send_right(mistakes.correct)
        if right.response.status is None:
            return self.at_wrong_address(right)
        wrong = self._send_with_random_key(mistakes.correct)
        if right.response.ok or wrong.response.ok:
            return self.accepted(right, wrong)
        # A handler may itself answer 404 or 503, but only after it has checked the signature.
        if (status := right.response.status) == wrong.response.status:
            if address_cause(right.response):
                return self.compared(right, wrong, lambda: self._send_right(mistakes.correct))
            if status in _BODY_REFUSED:
                summary = _(
                    "The handler answers {status} whatever the signature, so no variant was sent. Check its "
                    "parser's limit on size, and the content types that it takes."
                )
                return self.ended(DiagnosisOutcome.NOTHING_PROVED, summary.format(status=status), right)
        return self._try_each(mistakes.correct, mistakes.signings(_clock_hints(right.response)), right, wrong)

    def at_wrong_address(self, exchange: Exchange) -> Diagnosis:
        causes = tuple(filter(None, [address_cause(exchange.response)]))
        summary = _("The URL answered {status}, and nothing shows that the signature was checked.")
        if (status := exchange.response.status) is None:
            summary = _("The handler gave no reply.")
        return self.ended(DiagnosisOutcome.CAUSE_FOUND, summary.format(status=status), exchange, causes)

    def compared(self, right: Exchange, control: Exchange, send_again: Callable[[], Exchange]) -> Diagnosis:
        """Concludes from a reply such as 404, which is the handler's own if it depends on the signature.

        A page may hold a time or a request id, so a difference counts only if the first reply comes again.
        """
        reply = _reply(right)
        if control.response.status is None or reply == _reply(control):
            return self.at_wrong_address(right)
        if control.response.status == right.response.status and reply != _reply(send_again()):
            return self.at_wrong_address(right)
        summary = _(
            "The handler answered {status} to this delivery, and gave another reply when the signature was "
            "wrong or missing. Read its reply, and look at what it does after checking the signature."
        )
        return self.ended(
            DiagnosisOutcome.NOTHING_PROVED, summary.format(status=right.response.status), right
        )

    def accepted(self, right: Exchange, wrong: Exchange) -> Diagnosis:
        """Concludes from the replies to the delivery and to a wrong signature, of which one is a 2xx."""
        if not wrong.response.ok:
            return self.ended(DiagnosisOutcome.ACCEPTED, _("The handler accepts this delivery."), right)
        summary = _(
            "The handler answered 2xx to a wrong signature, so its replies prove nothing. It does not check "
            "signatures, answers before it checks, or skips the check for an event that it has seen."
        )
        return self.ended(DiagnosisOutcome.ACCEPTS_ANY_SIGNATURE, summary, wrong)

    def ended(
        self, outcome: DiagnosisOutcome, summary: str, decisive: Exchange, causes: tuple[Cause, ...] = ()
    ) -> Diagnosis:
        return Diagnosis(outcome, summary, tuple(self.exchanges), decisive, causes)

    def _try_each(
        self, correct: Signing, signings: Iterable[Signing], right: Exchange, wrong: Exchange
    ) -> Diagnosis:
        size, first, gap = len(self._request.body), len(self.exchanges), None
        for signing in signings:
            if gap := self._interruption() or self._limit_reached(size):
                break
            tried = self._send_signed(", ".join(map(cause_title, signing.causes)), signing)
            if tried.response.ok:
                return self._confirmed(correct, signing, tried)
        refused = _refusals(right, wrong, self.exchanges[first:])
        return replace(
            self.ended(DiagnosisOutcome.NOTHING_PROVED, refused, right), untried=(gap,) if gap else ()
        )

    def _interruption(self) -> str | None:
        responses = [each.response for each in self.exchanges]
        unanswered = sum(each.status is None for each in responses)
        if responses[-1].failure is SendFailure.UNREACHABLE or unanswered >= _MAX_UNANSWERED:
            return _("The handler stopped answering, so the other variants were not sent.")
        if responses[-1].status == _TOO_MANY_REQUESTS:
            return _("The handler answered 429, so the other variants were not sent.")
        return None

    def _limit_reached(self, size: int) -> str | None:
        if len(self.exchanges) + len(_CONFIRMATIONS) >= MAX_REQUESTS:
            return _("At most {count} requests are sent, so rarer variants were left out.").format(
                count=MAX_REQUESTS
            )
        if len(self.exchanges) * size > MAX_BYTES:
            return _("At {size}, the body is too large to try everything on.").format(size=format_size(size))
        return None

    def _confirmed(self, correct: Signing, signing: Signing, accepted: Exchange) -> Diagnosis:
        """Repeats an accepted variant among the two controls, since one 2xx may be chance."""
        senders: dict[str, Callable[[], Exchange]] = {
            "v": lambda: self._send_signed(accepted.title, signing),
            "w": lambda: self._send_with_random_key(signing),
            "r": lambda: self._send_right(correct),
        }
        latest: dict[str, Exchange] = {}
        accepted_kinds, refused_kinds = set[str](), set[str]()
        for kind in _CONFIRMATIONS:
            latest[kind] = senders[kind]()
            (accepted_kinds if latest[kind].response.ok else refused_kinds).add(kind)
            if gap := self._interruption():
                summary = _("The handler accepted a variant, but that could not be confirmed.")
                return replace(self.ended(DiagnosisOutcome.NOTHING_PROVED, summary, accepted), untried=(gap,))
        if accepted_kinds == {"v"} and "v" not in refused_kinds:
            summary = _(
                "The handler refuses the right signature, and accepted a variant. It may have applied the "
                "event."
            )
            return self.ended(DiagnosisOutcome.CAUSE_FOUND, summary, accepted, signing.causes)
        if not refused_kinds:
            return self.accepted(accepted, latest["w"])
        if "r" not in refused_kinds and accepted_kinds.isdisjoint(refused_kinds):
            summary = _(
                "The handler refused this delivery at first, and now accepts it. Something else changed."
            )
            return self.ended(DiagnosisOutcome.ACCEPTED, summary, latest["r"])
        summary = _(
            "The handler answers inconsistently: it both accepted and refused requests that were signed "
            "alike, so no cause is proved. It may fail at times, or refuse an event that it has seen. It may "
            "have applied the event."
        )
        return self.ended(DiagnosisOutcome.NOTHING_PROVED, summary, accepted)

    def _send_right(self, correct: Signing) -> Exchange:
        return self._send_signed(_("The right signature"), correct)

    def _send_with_random_key(self, signing: Signing) -> Exchange:
        scheme = signing.scheme
        return self._send_signed(
            _("A wrong signature"), signing._replace(key=usable_key(scheme, random_secret(scheme)))
        )

    def _send_signed(self, title: str, signing: Signing) -> Exchange:
        self.send(title, signed_variant(signing), signing.detail)
        self.exchanges[-1] = self.exchanges[-1].without_tokens(signing.vendor)
        return self.exchanges[-1]


def _reply(exchange: Exchange) -> tuple[int | None, bytes]:
    return exchange.response.status, exchange.response.body


def _clock_hints(response: Response) -> list[int]:
    """Returns the offset that the reply's Date shows, and those of taking local time for UTC."""
    now = datetime.fromtimestamp(now_ms() / 1000).astimezone()
    zone = int(offset.total_seconds()) if (offset := now.utcoffset()) else 0
    with suppress(ValueError, TypeError, OverflowError):
        dated = parsedate_to_datetime((response.header(b"date") or b"").decode("latin-1"))
        return [round((dated - now).total_seconds()), zone, -zone]
    return [zone, -zone]


def _refusals(right: Exchange, wrong: Exchange, variants: Sequence[Exchange]) -> str:
    """Says that nothing was accepted, and points at any reply that stands out."""
    sentences = [
        _("The handler accepted none of the {count} variants, so no cause is proved.").format(
            count=len(variants)
        )
    ]
    usual = wrong.response.status
    if usual is not None and right.response.status not in (usual, _TOO_MANY_REQUESTS):
        hint = _(
            "It answered {status} to the right signature and {usual} to a wrong one, so look at what it does "
            "after checking the signature."
        )
        sentences.append(hint.format(status=right.response.status, usual=usual))
    else:
        sentences.append(
            _("It may hold a secret that Hookscope does not, or refuse for another reason. Read its reply.")
        )
    return " ".join(sentences)
