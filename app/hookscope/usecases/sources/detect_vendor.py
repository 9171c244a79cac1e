"""Detecting a new vendor's profile from one captured delivery and its secret."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
import tomli_w
from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Request
from hookscope.model.source import NAME_PATTERN, Source, addressed_source
from hookscope.text import visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.deliveries.reverify import adopt_from_inbox
from hookscope.usecases.files import save_own_file
from hookscope.usecases.sources.manage import add_source, all_sources, change_source, free_source_name
from hookscope.usecases.sources.secret_input import trimmed_secret
from hookscope.usecases.sources.secrets import add_secret, last_verified_at, secrets_of
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import order_value
from hookscope.vendors.payload import HEADER_FIELD, Payload, join_field, split_field
from hookscope.vendors.profile import EnvelopeFields, Profile
from hookscope.vendors.signing.causes.urls import other_urls, shown_url
from hookscope.vendors.signing.check import parsed_signatures
from hookscope.vendors.signing.detect import detect_scheme, detect_url_scheme
from hookscope.vendors.signing.scheme import Scheme, first_header
from hookscope.vendors.signing.signature import read_key, signature_matches
from hookscope.vendors.signing.signed_bytes import SigningContext

_MAX_FIELDS = 200
_MAX_URLS = 12
_FIELD_PATTERNS = {  # For each role, patterns of a field's name, the likeliest first.
    "event_id": [r"^event_?id$", r"^header:.*(event|delivery|webhook|message)[-_]?id$", r"^(uu)?id$"],
    "event_type": [r"^(event_?)?type$", r"^(event|topic|kind)$", r"^header:.*(event|topic|event-type)$"],
    "document_id": [r"(document|resource|object|invoice|order)[._]?id$", r"^(?!header:).*\.id$"],
    "order": [
        r"(occurred|observed|updated)_?at$",
        r"sequence|seq$|resource_?version",
        r"^(?!header:).*(created|time|at$)",
    ],
}
ROLES = tuple(_FIELD_PATTERNS)


class DetectedProfile(Struct, frozen=True):
    scheme: Scheme
    fields: dict[str, str]
    """Every field that holds a text or number, with its value."""
    guesses: dict[str, str]
    """A field for each role that seems to have one."""
    known: tuple[Profile, ...] = ()
    """The vendors that Hookscope knows already whose scheme it is, the likeliest first."""
    signed_url: str | None = None
    """The URL that was signed, without its query, if that is not the one that it came to."""

    def fields_for(self, role: str) -> dict[str, str]:
        return {
            name: value
            for name, value in self.fields.items()
            if role != "order" or order_value(value) is not None
        }

    @property
    def recipe(self) -> str:
        scheme = self.scheme
        if scheme.algorithm == "token":
            return _("The secret itself, as a token in {header}").format(header=scheme.place)
        if scheme.grammar == "rfc9421":
            return f"RFC 9421, {scheme.algorithm_name}"
        recipe = _(
            "{algorithm} of {signed}, with the secret as {key}, written in {digest} in {header}: {form}"
        ).format(
            algorithm=scheme.algorithm_name,
            signed=visible(scheme.layout),
            key=_("text") if scheme.key == "text" else scheme.key,
            digest=scheme.digest,
            header=scheme.place,
            form=scheme.format,
        )
        url = _("It was signed for {url}, and not for the URL that it came to.")
        return f"{recipe}\n{url.format(url=shown_url(self.signed_url))}" if self.signed_url else recipe


def detect_profile(
    inspection: Inspection, secret: str, progress: Progress = no_progress, profiles: Iterable[Profile] = ()
) -> DetectedProfile:
    """Finds the scheme that reproduces a delivery's signature, and guesses its envelope fields.

    The schemes of `profiles` are tried first.
    """
    request, url = inspection.arrival.request, inspection.arrival.url
    secret = secret.strip() if "-----BEGIN " in secret else trimmed_secret(secret)
    known = list(_known_schemes(request, secret, url, profiles))
    if known:
        _profile, scheme, fitting_url = known[0]
    elif plain := detect_scheme(request, secret, progress):
        scheme, fitting_url = plain, url
    elif with_url := detect_url_scheme(request, secret, url, progress):
        scheme, fitting_url = with_url
    else:
        raise HookscopeError(
            _(
                "No common recipe gives a signature in this request. Check the secret. If the vendor signs "
                "its own way, write the profile by hand."
            )
        )
    base = fitting_url.partition("?")[0]
    signed_url = None if base == url.partition("?")[0] else base
    detected = DetectedProfile(
        scheme, _fields_of(request, scheme), {}, tuple(each[0] for each in known), signed_url
    )
    for role, patterns in _FIELD_PATTERNS.items():
        free = [name for name in detected.fields_for(role) if name not in detected.guesses.values()]
        if likely := [
            name for pattern in patterns for name in free if re.search(pattern, name, re.IGNORECASE)
        ]:
            detected.guesses[role] = likely[0]
    return detected


def _known_schemes(
    request: Request, secret: str, url: str, profiles: Iterable[Profile]
) -> Iterator[tuple[Profile, Scheme, str]]:
    """Yields each vendor that signs so, with its scheme and the URL that fits, a standard first."""
    alike = [
        each
        for each in other_urls(url, request)[:_MAX_URLS]
        if each.partition("?")[2] == url.partition("?")[2]
    ]
    for profile in sorted(profiles, key=lambda each: (not each.transport.marker_header, bool(each.extends))):
        markers = profile.transport.marker_header
        if markers and first_header(request, markers) is None:
            continue
        fitting = (
            (profile, scheme, each)
            for scheme, signature in parsed_signatures(profile, request)
            if (key := read_key(scheme, secret))
            for each in [url, *alike * scheme.signs_url]
            if signature_matches(scheme, request, signature, key, SigningContext(each))
        )
        yield from islice(fitting, 1)


def save_vendor(workspace: Workspace, title: str, scheme: Scheme, fields: dict[str, str]) -> Path:
    """Writes a new vendor profile, named after its title, and returns the file's path."""
    name = re.sub(r"[^a-z0-9._]+", "-", title.lower()).strip("-._")
    if not re.fullmatch(NAME_PATTERN, name) or not title.isprintable():
        raise HookscopeError(_("Give the vendor a name of up to 64 letters and digits."))
    path = workspace.folders.vendors / f"{name}.toml"
    workspace.vendors.refresh()
    if workspace.vendors.get(name) or path.exists():
        raise HookscopeError(_("The name {name} is taken. Choose another.").format(name=name))
    envelope = msgspec.convert({role: [field] for role, field in fields.items() if field}, EnvelopeFields)
    table = msgspec.to_builtins({"title": title.strip(), "signature": scheme, "envelope": envelope})
    save_own_file(path, tomli_w.dumps(table))
    workspace.vendors.refresh()
    return path


def add_source_for_vendor(
    workspace: Workspace,
    inspection: Inspection,
    vendor: str,
    secret: str,
    progress: Progress = no_progress,
    signed_url: str | None = None,
) -> Source:
    """Gives the new vendor and secret to a source at the delivery's path, and verifies its deliveries."""
    delivery = inspection.delivery
    name = addressed_source(delivery.method, inspection.arrival.request.target) or vendor
    own = next((each for each in all_sources(workspace) if each.name == name), None)
    if own and not _in_use(workspace, own) and (own.name == delivery.source or own.vendor == vendor):
        source = change_source(
            workspace, replace(own, vendor=vendor, signed_url=signed_url or own.signed_url), progress
        )
    else:
        source = add_source(
            workspace, Source(free_source_name(workspace, name), vendor, signed_url=signed_url)
        )
    adopt_from_inbox(workspace, source, progress)
    add_secret(workspace, source, secret, progress)
    return source


def _in_use(workspace: Workspace, source: Source) -> bool:
    """Returns whether the source has verified a delivery, in which case it must keep its vendor."""
    return any(last_verified_at(workspace, secret) for secret in secrets_of(workspace, source))


def _fields_of(request: Request, scheme: Scheme) -> dict[str, str]:
    fields: dict[str, str] = {}
    is_token, token_name = scheme.algorithm == "token", split_field(scheme.place)[-1:]
    queue: deque[tuple[tuple[str, ...], object]] = deque([((), Payload(request).document)])
    while queue and len(fields) < _MAX_FIELDS:
        steps, value = queue.popleft()
        if isinstance(value, dict):
            queue += (((*steps, key), each) for key, each in value.items() if key and key.isprintable())
        elif isinstance(value, list) and value:
            queue.append(((*steps, "0"), value[0]))
        elif isinstance(value, str) and value and not (is_token and steps[-1:] == token_name):
            fields[join_field(steps)] = value[:256]
    for name, header in request.headers:
        if name.lower() not in (*scheme.header_keys, b"authorization", b"cookie", b"host", b"content-length"):
            fields[HEADER_FIELD + visible(name)] = visible(header[:256])
    return fields
