"""The made-up events that the handler check sends."""

from msgspec import Struct

from hookscope.model.clock import now_ms
from hookscope.model.delivery import Envelope
from hookscope.model.request import Request
from hookscope.model.source import Key, Source
from hookscope.scenarios.templates import Scenario, build_requests
from hookscope.scenarios.twists import PlannedDelivery
from hookscope.usecases.replay.addressing import SigningTarget
from hookscope.usecases.scenarios.play import first_envelope, signed_request
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile


class SampleEvents(Struct):
    """Builds and signs a source's sample events. Each call is about a new document."""

    source: Source
    profile: Profile
    """Its `signature` is the scheme to sign with."""
    keys: list[Key]
    """The keys that the handler should hold, newest first."""
    scenarios: dict[str, Scenario]
    target: SigningTarget

    def sequence(self, scenario: str = "accepted") -> list[Request]:
        return build_requests(self.scenarios[scenario], {}, now_ms())

    def one(self) -> Request:
        return self.sequence()[0]

    def signed(self, request: Request, key: Key | None = None, offset: int = 0, attempt: int = 1) -> Request:
        planned = PlannedDelivery(request, 1, attempt=attempt)
        return signed_request(self.profile, key or self.keys[0], planned, offset, self.target)

    def envelope(self, request: Request) -> Envelope:
        return first_envelope(self.profile, self.source, request)

    def state_name(self, request: Request) -> str | None:
        """Returns the state that an event leaves its document in, where the vendor's profile says."""
        kind, payload = self.envelope(request).event_type, Payload(request)
        return next((state.name for state in self.profile.promises.states if state.fits(kind, payload)), None)
