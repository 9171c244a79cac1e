"""The results of expectations as JUnit XML, which CI servers show."""

from collections.abc import Sequence
from xml.etree import ElementTree

from hookscope.text import xml_text
from hookscope.usecases.expectations.check import ExpectationResult, failures
from hookscope.usecases.workspace import Workspace


def expectations_junit(workspace: Workspace, results: Sequence[ExpectationResult]) -> bytes:
    """Writes a suite for each expectation: a case for each failure, or one case that passes."""
    suites = ElementTree.Element("testsuites")
    for result in results:
        name, failed = xml_text(result.expectation.name), list(failures(workspace, result))
        counts = {"tests": str(len(failed) or 1), "failures": str(len(failed)), "errors": "0", "skipped": "0"}
        suite = ElementTree.SubElement(suites, "testsuite", counts, name=name)
        for failure in failed:
            about = " ".join(filter(None, [failure.source, failure.name, failure.document_id]))
            case = ElementTree.SubElement(
                suite, "testcase", classname=name, name=xml_text(about or failure.check)
            )
            ElementTree.SubElement(case, "failure", type=failure.check, message=xml_text(failure.message))
        if not failed:
            ElementTree.SubElement(suite, "testcase", classname=name, name=name)
        ElementTree.SubElement(suite, "system-out").text = result.summary
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True)) + b"\n"
