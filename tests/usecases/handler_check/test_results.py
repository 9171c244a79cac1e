from xml.etree import ElementTree

from hookscope.model.source import Source
from hookscope.usecases.handler_check.results import CheckResult, Grade, junit_xml


def test_junit_stays_xml_whatever_the_handler_answered():
    check = CheckResult("good", "Good\uffff", Grade.FAIL, "It said \ufffe.")
    case = ElementTree.fromstring(junit_xml(Source("notta", "notta"), [check])).find(".//testcase")
    assert (case.get("name"), case[0].get("message")) == ("Good\ufffd", "It said \ufffd.")
