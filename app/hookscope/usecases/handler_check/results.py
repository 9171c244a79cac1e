"""The handler check's results, as text, as JSON and as JUnit XML."""

from collections.abc import Sequence
from enum import StrEnum
from xml.etree import ElementTree

from msgspec import Struct

from hookscope.i18n import N_, _
from hookscope.model.cause import Cause
from hookscope.model.source import Source
from hookscope.text import xml_text
from hookscope.usecases.diagnosis.handler_target import Exchange

STATE_CODES = ("repeat_state", "late_state")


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
    """How a handler did on one rule."""

    code: str
    title: str
    result: Grade
    seen: str = ""
    fix: str = ""
    status: int | None = None
    seconds: float = 0
    causes: tuple[Cause, ...] = ()
    """What diagnosing a refused good delivery proved."""
    exchanges: tuple[Exchange, ...] = ()
    decisive: Exchange | None = None
    """The exchange that was graded."""

    def summary(self) -> dict[str, object]:
        """Returns the result as `check --json` prints it. Scripts rely on these keys."""
        keys = ("code", "title", "result", "seen", "fix", "status", "seconds")
        return {
            **{key: getattr(self, key) for key in keys},
            "causes": [each.summary() for each in self.causes],
        }


def check_text(check: CheckResult) -> str:
    line = f"{_(GRADE_NAMES[check.result]).upper():9}{check.title}{f' ({check.seen})' if check.seen else ''}"
    return f"{line}\n{'':9}{check.fix}" if check.fix else line


def check_summary(checks: Sequence[CheckResult]) -> str:
    counts = {grade.value: sum(check.result is grade for check in checks) for grade in Grade}
    summary = _("Passed: {pass}. Failed: {fail}. Advice: {advice}. Skipped: {skipped}.").format(**counts)
    if any(check.code in STATE_CODES and check.result is Grade.SKIPPED for check in checks):
        gap = _("Not checked: whether a repeat or a late event changes the handler's state.")
        return f"{summary} {gap}"
    return summary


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
            name=xml_text(check.title),
            time=str(check.seconds),
        )
        message = xml_text(f"{check.seen} {check.fix}".strip())
        if check.result is Grade.ADVICE:
            ElementTree.SubElement(case, "system-out").text = message
        elif check.result is not Grade.PASS:
            ElementTree.SubElement(
                case, "failure" if check.result is Grade.FAIL else "skipped", message=message
            )
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True)) + b"\n"
