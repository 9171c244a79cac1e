"""The formats by name. It imports no parser, so that the window can list them and still start fast."""

from enum import StrEnum

from hookscope.i18n import N_, _

MAX_FILE = 512 << 20


class Format(StrEnum):
    CASE = "case"
    HAR = "har"
    CURL = "curl"
    HTTP = "http"
    JSONL = "jsonl"
    CSV = "csv"
    TICKET = "markdown"
    CURL_CMD = "curl-cmd"
    NGROK = "ngrok"
    WEBHOOK_SITE = "webhook.site"
    PARTS = "parts"
    TEXT = "text"

    @property
    def label(self) -> str:
        return _(_LABELS[self])


SUFFIXES = {
    Format.CASE: ".hookcase",
    Format.HAR: ".har",
    Format.CURL: ".sh",
    Format.HTTP: ".http",
    Format.JSONL: ".jsonl",
    Format.CSV: ".csv",
    Format.TICKET: ".md",
}
"""The file suffix of each format that can be exported."""

_LABELS = {
    Format.CASE: N_("Case file"),
    Format.HAR: N_("HAR"),
    Format.CURL: N_("cURL"),
    Format.HTTP: N_("Raw HTTP"),
    Format.JSONL: N_("JSON Lines"),
    Format.CSV: N_("CSV"),
    Format.TICKET: N_("Markdown"),
    Format.CURL_CMD: N_("cURL for cmd"),
    Format.NGROK: N_("ngrok JSON"),
    Format.WEBHOOK_SITE: N_("webhook.site JSON"),
    Format.PARTS: N_("Headers and body"),
}
