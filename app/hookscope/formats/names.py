"""The names of the formats. What each one is and does is in the registry."""

from enum import StrEnum

MAX_FILE = 512 << 20


class Format(StrEnum):
    CASE = "case"
    HAR = "har"
    CURL = "curl"
    POWERSHELL = "powershell"
    HTTP = "http"
    JSONL = "jsonl"
    CSV = "csv"
    TICKET = "markdown"
    CURL_CMD = "curl-cmd"
    NGROK = "ngrok"
    WEBHOOK_SITE = "webhook.site"
    PARTS = "parts"
    TEXT = "text"
