"""The handler check: a vendor's rules for receivers, tried at a URL. It claims only what replies show."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.model.source import Source, source_url
from hookscope.model.verdict import Verdict
from hookscope.store import subscriptions as subscription_store
from hookscope.text import format_duration
from hookscope.usecases.diagnosis.diagnose import mistakes_for
from hookscope.usecases.diagnosis.handler_search import HandlerSearch
from hookscope.usecases.diagnosis.handler_target import (
    Exchange,
    Exchanger,
    HandlerTarget,
    exchanger,
    handler_target,
)
from hookscope.usecases.handler_check.handshakes import handshake_probes, satisfies
from hookscope.usecases.handler_check.odd_cases import event_type_probes, signature_shape_probes
from hookscope.usecases.handler_check.probes import Probe, ProbeBuilder
from hookscope.usecases.handler_check.results import STATE_CODES, CheckResult, Grade
from hookscope.usecases.handler_check.samples import SampleEvents
from hookscope.usecases.handler_check.state import StateAddress, StateCheck
from hookscope.usecases.replay.signing_target import keys_to_sign_with, signing_target
from hookscope.usecases.scenarios.catalog import built_in_scenarios, scenarios_for
from hookscope.usecases.sources.own_events import record_own_events
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.alternatives import with_scheme

_Rule = tuple[str, str, Callable[[], CheckResult]]
"""A code, a title, and what tests the rule."""


def check_handler(
    workspace: Workspace,
    source: Source,
    url: str,
    progress: Progress = no_progress,
    state: StateAddress | None = None,
) -> Iterator[CheckResult]:
    """Tries each rule on the handler at `url`, and yields its graded result."""
    profile, target = workspace.vendors.require(source.vendor), handler_target(workspace, source.name, url)
    # The user's other scenarios may name real documents.
    catalog = scenarios_for(workspace, source).scenarios
    scenarios = {each.name: catalog[each.name] for each in built_in_scenarios(profile)}
    keys = [target.key] if target.key else keys_to_sign_with(workspace, source)
    address = signing_target(workspace, source, target.url, target.host)
    samples = SampleEvents(source, profile, keys, scenarios, address)
    results: list[CheckResult] = []
    rules: list[_Rule] = []
    with exchanger(profile.transport.timeout, lambda: progress(len(results), len(rules))) as exchange:
        rules += _Checker(workspace, samples, target, exchange).rules(state)
        for code, title, test in rules:
            if results and results[0].result is Grade.FAIL:  # Refusing everything would pass the rest.
                results.append(
                    CheckResult(code, title, Grade.SKIPPED, fix=_("First get a good delivery accepted."))
                )
            else:
                results.append(test())
            yield results[-1]


class _Checker:
    """Sends one check's requests, and grades the replies."""

    def __init__(
        self, workspace: Workspace, samples: SampleEvents, target: HandlerTarget, exchange: Exchanger
    ) -> None:
        self._workspace, self._samples, self._target, self._exchange = workspace, samples, target, exchange

    def rules(self, address: StateAddress | None) -> Iterator[_Rule]:
        """Yields the rules, the good delivery first. Those that may bring a handler down come last."""
        samples = self._samples
        for probe in (*ProbeBuilder(samples).probes(), *event_type_probes(samples)):
            yield probe.code, probe.title, partial(self._try, probe)
        titles = _("A repeat changes nothing"), _("A late event changes nothing")
        gap = _(
            "Not checked: a reply cannot show it. Give a URL that tells a document's state (--state-url)."
        )
        for code, title, test in zip(STATE_CODES, titles, (StateCheck.repeat, StateCheck.late), strict=True):
            if address:
                yield (
                    code,
                    title,
                    partial(test, StateCheck(samples, address, self._send, self._target), title),
                )
            else:
                yield code, title, partial(CheckResult, code, title, Grade.SKIPPED, fix=gap)
        for probe in (*handshake_probes(samples), *signature_shape_probes(samples)):
            yield probe.code, probe.title, partial(self._try, probe)

    def _send(self, title: str, request: Request, target: HandlerTarget) -> Exchange:
        if request.body:
            record_own_events(self._workspace, self._samples.source, [request])
        return self._exchange(title, request, target).without_tokens(self._samples.profile)

    def _try(self, probe: Probe) -> CheckResult:
        if probe.requests is None:
            return CheckResult(probe.code, probe.title, Grade.SKIPPED, fix=probe.fix)
        sent = tuple(
            self._send(self._samples.envelope(request).event_type or probe.title, request, self._target)
            for request in probe.requests()
        )
        counted = sent[-1:] if probe.expected_verdict is Verdict.VERIFIED else sent
        graded = [_graded(self._samples.profile, probe, each) for each in counted]
        worst = min(graded, key=lambda each: (Grade.FAIL, Grade.ADVICE, Grade.PASS).index(each.result))
        if probe.code == "good" and worst.result is Grade.FAIL:
            return self._by_another_scheme(probe, sent[-1]) or self._diagnosed(worst, sent[-1])
        return replace(worst, exchanges=sent)

    def _by_another_scheme(self, good: Probe, refused: Exchange) -> CheckResult | None:
        """Goes on with the vendor's scheme that the handler accepts, where an account chooses its hash."""
        samples, usual = self._samples, self._samples.profile
        own = usual.signature
        others = [each for each in usual.alternatives if each.algorithm_name != own.algorithm_name]
        for scheme in others if refused.response.status and own.algorithm != "ecdsa" else ():
            samples.profile = with_scheme(usual, scheme)
            sent = self._send(good.title, samples.signed(samples.one()), self._target)
            if sent.response.ok:
                result = _graded(usual, good, sent)
                return replace(
                    result, seen=f"{result.seen}, {scheme.algorithm_name}", exchanges=(refused, sent)
                )
        samples.profile = usual
        return None

    def _diagnosed(self, check: CheckResult, refused: Exchange) -> CheckResult:
        samples, request = self._samples, refused.request
        source = samples.source
        public = [
            source_url(each, source.name) for each in subscription_store.public_urls(self._workspace.log)
        ]
        urls = [*filter(None, [source.signed_url]), *public]
        mistakes, untried = mistakes_for(
            self._workspace, request, samples.profile, samples.keys[0], samples.target, source.name, urls
        )
        search = HandlerSearch(self._exchange, self._target, request)
        search.exchanges.append(refused)
        found = search.run(mistakes, refused)
        sentences = [cause.message for cause in found.causes] or [
            found.summary,
            check.fix,
            *found.untried,
            *untried,
        ]
        return replace(check, fix=" ".join(sentences), causes=found.causes, exchanges=found.exchanges)


def _graded(profile: Profile, probe: Probe, exchange: Exchange) -> CheckResult:
    response, must_accept = exchange.response, probe.expected_verdict is Verdict.VERIFIED
    grade, fix = (_grade_acceptance if must_accept else _grade_refusal)(probe, response)
    advised = profile.transport.advised_statuses.get(probe.expected_verdict)
    repeats_advice = must_accept and probe.code != "good"
    if probe.wanted:
        advised, repeats_advice = probe.wanted.status, False
    if grade is Grade.PASS and advised not in (None, response.status) and not repeats_advice:
        grade = Grade.ADVICE
        fix = _("{vendor} recommends {status} here.").format(vendor=profile.title, status=advised)
    if grade is Grade.FAIL and not probe.required:
        grade = Grade.ADVICE
    seen = response.error or _("{status} in {time}").format(
        status=response.status, time=format_duration(response.seconds)
    )
    seconds = round(response.seconds, 4)
    return CheckResult(probe.code, probe.title, grade, seen, fix, response.status, seconds, decisive=exchange)


def _grade_acceptance(probe: Probe, response: Response) -> tuple[Grade, str]:
    if response.status is None:
        return Grade.FAIL, _(
            "Check that the handler is up. Answer once the event is stored, and process it later."
        )
    if 300 <= response.status < 400:
        return Grade.FAIL, _("A redirect is not a 2xx, and is not followed. Register the final URL.")
    if not response.ok or (probe.wanted and not satisfies(response, probe.wanted)):
        return Grade.FAIL, probe.fix
    return Grade.PASS, ""


def _grade_refusal(probe: Probe, response: Response) -> tuple[Grade, str]:
    if response.ok:
        return Grade.FAIL, probe.fix
    if response.status is None or response.status >= 500:
        crash = _("It was not accepted, but this looks like a crash. Refuse it with a 4xx.")
        return Grade.ADVICE, f"{crash} {probe.fix}"
    return Grade.PASS, ""
