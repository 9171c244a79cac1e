"""The handler check: a vendor's rules for receivers, tried at a URL. It claims only what replies show."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from xml.etree import ElementTree

from msgspec import Struct

from hookscope.http_client.client import send_each
from hookscope.http_client.urls import checked_url
from hookscope.i18n import N_, _
from hookscope.model.progress import Progress, no_progress
from hookscope.model.response import Response
from hookscope.model.source import Source
from hookscope.model.verdict import Verdict
from hookscope.text import format_duration, visible
from hookscope.usecases.handler_check.probes import CHALLENGE, Probe, ProbeBuilder
from hookscope.usecases.scenarios.catalog import scenarios_for
from hookscope.usecases.sources.secrets import live_keys
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile


class Grade(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ADVICE = "advice"
    SKIPPED = "skipped"


GRADE_NAMES = {
    Grade.PASS: N_("Pass"),
    Grade.FAIL: N_("Fail"),
    Grade.ADVICE: N_("Advice"),
    Grade.SKIPPED: N_("Skipped"),
}


class CheckResult(Struct, frozen=True):
    code: str
    title: str
    result: Grade
    seen: str = ""
    fix: str = ""
    status: int | None = None
    seconds: float = 0


def check_handler(
    workspace: Workspace, source: Source, url: str, progress: Progress = no_progress
) -> Iterator[CheckResult]:
    """Sends each probe to the handler at `url`, and yields its graded result."""
    checked_url(url)
    profile = workspace.vendors.require(source.vendor)
    scenarios = scenarios_for(workspace, source).scenarios
    probes = ProbeBuilder(profile, live_keys(workspace, source), scenarios).probes()
    baseline: CheckResult | None = None
    for probe, send, _report in send_each(probes, len(probes), profile.transport.timeout, progress):
        if baseline and baseline.result is Grade.FAIL:  # Refusing everything would pass the rest.
            fix = _("First get a good delivery accepted.")
            check = CheckResult(probe.code, probe.title, Grade.SKIPPED, fix=fix)
        elif probe.requests is None:
            check = CheckResult(probe.code, probe.title, Grade.SKIPPED, fix=probe.fix)
        else:
            responses = [send(request, url) for request in probe.requests()]
            check = _graded(profile, probe, responses[-1])
        baseline = baseline or check
        yield check


def _graded(profile: Profile, probe: Probe, response: Response) -> CheckResult:
    grade, fix = (_grade_acceptance if probe.expected_verdict is Verdict.VERIFIED else _grade_refusal)(
        probe, response
    )
    advised = profile.transport.advised_statuses.get(probe.expected_verdict)
    repeats_advice = probe.expected_verdict is Verdict.VERIFIED and probe.code != "good"
    if grade is Grade.PASS and advised not in (None, response.status) and not repeats_advice:
        grade = Grade.ADVICE
        fix = _("{vendor} recommends {status} here.").format(vendor=profile.title, status=advised)
    if grade is Grade.FAIL and not probe.required:
        grade = Grade.ADVICE
    seen = response.error or _("{status} in {time}").format(
        status=response.status, time=format_duration(response.seconds)
    )
    return CheckResult(probe.code, probe.title, grade, seen, fix, response.status, round(response.seconds, 4))


def _grade_acceptance(probe: Probe, response: Response) -> tuple[Grade, str]:
    if response.status is None:
        return Grade.FAIL, _(
            "Check that the handler is up. Answer once the event is stored, and process it later."
        )
    if 300 <= response.status < 400:
        return Grade.FAIL, _("A redirect is not a 2xx, and is not followed. Register the final URL.")
    if not response.ok or (probe.code == "handshake" and CHALLENGE.encode() not in response.body):
        return Grade.FAIL, probe.fix
    return Grade.PASS, ""


def _grade_refusal(probe: Probe, response: Response) -> tuple[Grade, str]:
    if response.ok:
        return Grade.FAIL, probe.fix
    if response.status is None or response.status >= 500:
        return Grade.ADVICE, _("It was not accepted, but this looks like a crash. Refuse it with a 4xx.")
    return Grade.PASS, ""


def check_text(check: CheckResult) -> str:
    line = f"{_(GRADE_NAMES[check.result]).upper():9}{check.title}{f' ({check.seen})' if check.seen else ''}"
    return f"{line}\n{'':9}{check.fix}" if check.fix else line


def check_summary(checks: Sequence[CheckResult]) -> str:
    counts = {grade.value: sum(check.result is grade for check in checks) for grade in Grade}
    return _("Passed: {pass}. Failed: {fail}. Advice: {advice}. Skipped: {skipped}.").format(**counts)


def junit_xml(source: Source, checks: Sequence[CheckResult]) -> bytes:
    counts = {
        name: str(sum(check.result is grade for check in checks))
        for name, grade in (("failures", Grade.FAIL), ("skipped", Grade.SKIPPED))
    }
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", counts, name=f"hookscope check {source.name}", tests=str(len(checks)), errors="0"
    )
    for check in checks:
        case = ElementTree.SubElement(
            suite,
            "testcase",
            classname=f"hookscope.{check.code}",
            name=visible(check.title),
            time=str(check.seconds),
        )
        message = visible(f"{check.seen} {check.fix}".strip())
        if check.result is Grade.ADVICE:
            ElementTree.SubElement(case, "system-out").text = message
        elif check.result is not Grade.PASS:
            ElementTree.SubElement(
                case, "failure" if check.result is Grade.FAIL else "skipped", message=message
            )
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True)) + b"\n"
