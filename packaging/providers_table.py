"""Writes the table at the end of docs/providers.md from the built-in profiles."""

from pathlib import Path

from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.scheme import Scheme

PAGE = Path(__file__).resolve().parent.parent / "docs" / "providers.md"
_MARKER = "<!-- `packaging/dev.py providers` writes the rest of this page. -->\n"
_HEADINGS = ("name", "provider", "signed", "checks", "confirmed", "the secret or key")


def current_page() -> str:
    """The page's own text, followed by a row for each profile."""
    rows = [_HEADINGS, ("---",) * len(_HEADINGS), *(_row(each) for _name, each in VendorCatalog().by_title())]
    prose = PAGE.read_text("utf-8").partition(_MARKER)[0]
    return prose + _MARKER + "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _row(profile: Profile) -> tuple[str, ...]:
    scheme, fields = profile.signature, profile.envelope
    checks = {
        f"clock ({scheme.tolerance} s)": scheme.timed and scheme.check_clock,
        "repeats": fields.event_id,
        "order": fields.document_id and fields.order,
    }
    settings = [f"`--set {name}=…`: {each.about}" for name, each in profile.settings.items()]
    return (
        f"`{profile.name}`",
        profile.title,
        _signed(scheme),
        ", ".join(name for name, made in checks.items() if made),
        profile.confirmed or "",
        " ".join([profile.secret_hint, *settings]),
    )


def _signed(scheme: Scheme) -> str:
    if scheme.algorithm == "token":
        return "nothing"
    if scheme.grammar == "rfc9421":
        return "as each request states"
    names = scheme.signed_values
    parts = {
        "URL": scheme.signs_url,
        "body": names & {"body", "body_sha256"},
        "body's CRC": "body_crc32" in names,
        "fields": any(":" in name and not name.startswith("setting:") for name in names),
    }
    return ", ".join(name for name, signed in parts.items() if signed)


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
