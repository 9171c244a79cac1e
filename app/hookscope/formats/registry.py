"""Every format that Hookscope reads or writes. To add one, write its file and list it here."""

from hookscope.formats import (
    case_file,
    csv_table,
    curl,
    curl_writer,
    har,
    markdown,
    ngrok,
    powershell,
    powershell_writer,
    raw_http,
    webhook_site,
)
from hookscope.formats.file_format import FileFormat, FormatWriter, JsonEntryReader, TextReader
from hookscope.formats.names import Format
from hookscope.i18n import N_, _

_ALL = (
    FileFormat(
        Format.CASE, N_("Case file"), case_file.CASE_READER, FormatWriter(".hookcase", case_file.write_case)
    ),
    FileFormat(Format.HAR, N_("HAR"), har.READER, FormatWriter(".har", har.write)),
    FileFormat(Format.CURL, N_("cURL"), curl.READER, FormatWriter(".sh", curl_writer.write)),
    FileFormat(
        Format.POWERSHELL, N_("PowerShell"), powershell.READER, FormatWriter(".ps1", powershell_writer.write)
    ),
    FileFormat(Format.HTTP, N_("Raw HTTP"), raw_http.READER, FormatWriter(".http", raw_http.write)),
    FileFormat(
        Format.JSONL, N_("JSON Lines"), case_file.LINE_READER, FormatWriter(".jsonl", case_file.write_lines)
    ),
    FileFormat(Format.CSV, N_("CSV"), writer=FormatWriter(".csv", csv_table.write)),
    FileFormat(Format.TICKET, N_("Markdown"), writer=FormatWriter(".md", markdown.write)),
    FileFormat(Format.NGROK, N_("ngrok JSON"), ngrok.READER),
    FileFormat(Format.WEBHOOK_SITE, N_("webhook.site JSON"), webhook_site.READER),
    # These have no reader to recognise them: cURL's reports the first, and the others are asked for by name.
    FileFormat(Format.CURL_CMD, N_("cURL for cmd")),
    FileFormat(Format.PARTS, N_("Headers and body")),
    FileFormat(Format.TEXT, N_("Text")),
)

WRITERS = {each.name: each.writer for each in _ALL if each.writer}
TEXT_READERS = [each.reader for each in _ALL if isinstance(each.reader, TextReader)]
JSON_READERS = {each.name: each.reader for each in _ALL if isinstance(each.reader, JsonEntryReader)}


def format_label(name: Format) -> str:
    return next(_(each.label) for each in _ALL if each.name is name)
