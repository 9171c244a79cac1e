"""The results of expectations as JUnit XML, which CI servers show."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from hookscope.text import visible
from hookscope.usecases.expectations.check import ExpectationResult, failures
from hookscope.usecases.workspace import Workspace


def expectations_junit(workspace: Workspace, results: Sequence[ExpectationResult]) -> bytes:
    """Writes a suite for each expectation: a case for each failure, or one case that passes."""
    suites = ElementTree.Element("testsuites")
    for result in results:
        name, failed = _text(result.expectation.name), list(failures(workspace, result))
        counts = {"tests": str(len(failed) or 1), "failures": str(len(failed)), "errors": "0", "skipped": "0"}
        suite = ElementTree.SubElement(suites, "testsuite", counts, name=name)
        for failure in failed:
            about = " ".join(filter(None, [failure.source, failure.name, failure.document_id]))
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=_text(about or failure.check)
            )
            ElementTree.SubElement(case, "failure", type=failure.check, message=_text(failure.message))
        if not failed:
            ElementTree.SubElement(suite, "testcase", classname=name, name=name)
        ElementTree.SubElement(suite, "system-out").text = result.summary
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True)) + b"\n"


def _text(text: str) -> str:
    """XML has no way to write these two characters."""
    return re.sub("[\ufffe\uffff]", "\ufffd", visible(text))
