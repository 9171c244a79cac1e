"""What a vendor's profile asks of a handler, in the terms that the templates use."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hookscope.usecases.snippets.handshakes import ReplyValue, query_challenge, reply_values
from hookscope.usecases.snippets.syntax import regex
from hookscope.vendors.payload import HEADER_FIELD, OUTSIDE_ITEM, QUERY_FIELD, TOP, split_field
from hookscope.vendors.profile import Handshake, Profile
from hookscope.vendors.signing.scheme import PLACEHOLDER, Scheme


class Place(NamedTuple):
    """Where a handler reads a value: a header, or a path of keys in the JSON."""

    header: str | None = None
    path: tuple[str, ...] = ()
    root: str = "event"
    """The variable that the path starts from. In a batch, `payload` is the whole body."""


class Match(NamedTuple):
    """A test that a place holds a text."""

    places: list[Place]
    text: str


class HandlerRules:
    """Gives the templates the header's grammar, the clock's limits and the places of an event's values."""

    def __init__(self, profile: Profile) -> None:
        scheme, fields = profile.signature, profile.envelope
        self.max_body, self.success = profile.transport.max_body, profile.transport.success_status

        self.placeholders = PLACEHOLDER.findall(scheme.format)
        self.timestamp_pattern = scheme.timestamp_pattern.pattern.decode()
        groups = {"digest": scheme.digest_pattern, "timestamp": self.timestamp_pattern}
        self.pattern = regex(scheme.format, groups) if scheme.grammar == "exact" else None
        self.labels = (
            {} if self.pattern else {name: label.decode().lstrip() for name, label in scheme.labels.items()}
        )
        self.signature = _headers(scheme.header)
        self.timestamp = _headers(scheme.timestamp_header)
        self.message_id = _headers(scheme.id_header) if "id" in scheme.signed_values else []
        self.checks_clock = scheme.timed and scheme.check_clock
        self.future_tolerance = _future_tolerance(scheme)

        self.batch = _batch_paths(fields.batch)
        self.indexes_lists = any(step.isdecimal() for path in self.batch for step in path)
        """Some path has a number for a step, as `items.0.id` has."""
        self._whole = "payload" if self.batch else "event"
        # An id of the whole delivery would make every event of a batch but the first look like a repeat.
        own_ids = [each for each in fields.event_id if not (self.batch and each.startswith(OUTSIDE_ITEM))]
        self.event_id = self._places(own_ids) or ([] if self.batch else _headers(scheme.id_header))
        self.event_type = self._places(fields.event_type)
        self.id_required = fields.required and bool(self.event_id)
        self.id_per_type = fields.id_per_type and bool(self.event_id and self.event_type)
        self.subtype = self._places(fields.event_subtype) if self.event_type else []
        self.document, self.order = self._places(fields.document_id), self._places(fields.order)
        self.ordered = bool(self.document and self.order)
        self.state_types = _state_types(profile) if self.ordered and self.event_type else []
        self.version = self._places([fields.version.field] if fields.version else [])
        self.versions = fields.version.known if fields.version else ()
        owners = {"WEBHOOK_COMPANY_ID": fields.company_id, "WEBHOOK_ENVIRONMENT": fields.environment}
        self.owners = {name: found for name, each in owners.items() if (found := self._places(each))}
        self.test = self._match(fields.test.field, fields.test.equals) if fields.test else None

        handshakes = profile.transport.all_handshakes
        self.replies = [reply for each in handshakes for reply in self._reply(each)]
        self.challenge = next(filter(None, map(query_challenge, handshakes)), None)
        self.lacks_handshake = len(self.replies) + bool(self.challenge) < len(handshakes)

    @property
    def has_choices(self) -> bool:
        """Whether some value may be in any of several places."""
        of_signature = self.signature, self.timestamp, self.message_id
        of_event = self.event_id, self.event_type, self.subtype, self.document, self.order
        return any(len(each) > 1 for each in (*of_signature, *of_event, *self.owners.values()))

    def _places(self, fields: Iterable[str], root: str = "event") -> list[Place]:
        """Converts fields to places. The query is left out, since a plain HMAC does not sign it."""
        return [self._place(each, root) for each in fields if not each.startswith(QUERY_FIELD)]

    def _place(self, field: str, root: str) -> Place:
        if field.startswith(HEADER_FIELD):
            return Place(field.removeprefix(HEADER_FIELD))
        path = split_field(field)
        self.indexes_lists |= any(map(str.isdecimal, path))
        return Place(path=path[1:], root=self._whole) if path[0] == TOP else Place(path=path, root=root)

    def _match(self, field: str, value: str | bool, root: str = "event") -> Match | None:
        places = self._places([field], root)
        return Match(places, str(value).lower() if isinstance(value, bool) else value) if places else None

    def _reply(self, handshake: Handshake) -> Iterator[tuple[Match, list[tuple[ReplyValue, list[Place]]]]]:
        """Yields the test for a signed handshake and the values of its reply, if a handler can answer it."""
        if values := reply_values(handshake):
            [(field, text)] = handshake.when.items()
            if match := self._match(field, text, self._whole):
                yield match, [(each, self._places([each.field], self._whole)) for each in values]


def _headers(names: Iterable[str]) -> list[Place]:
    return [Place(name) for name in names]


def _future_tolerance(scheme: Scheme) -> int | None:
    if scheme.future_tolerance is not None:
        return scheme.future_tolerance
    return None if scheme.future_allowed else scheme.tolerance


def _batch_paths(batch: str | None) -> list[tuple[str, ...]]:
    """Splits the path of a batch at each `*`, into the path of each list from a member of the one before."""
    if batch is None:
        return []
    paths: list[tuple[str, ...]] = [()]
    for step in () if batch == TOP else split_field(batch):
        if step == "*":
            paths.append(())
        else:
            paths[-1] += (step,)
    return paths


def _state_types(profile: Profile) -> list[str]:
    """Returns the event types that report a state, for a vendor whose types alone tell the state.

    Any other type, such as "the PDF is ready", must not make an outcome that it overtook look late. Where
    the vendor publishes no list of its events, any type may report a state.
    """
    states = profile.promises.states if profile.api and profile.api.events else ()
    return sorted({name for each in states for name in each.types}) if all(s.types for s in states) else []
