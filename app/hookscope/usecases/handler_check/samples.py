"""The made-up events that the handler check sends."""

from msgspec import Struct

from hookscope.model.clock import now_ms
from hookscope.model.delivery import Envelope
from hookscope.model.request import Request
from hookscope.model.source import Key, Source
from hookscope.scenarios.templates import Scenario, build_requests
from hookscope.scenarios.twists import PlannedDelivery
from hookscope.usecases.scenarios.play import signed_request
from hookscope.vendors.envelope import read_envelope
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile


class SampleEvents(Struct, frozen=True):
    """Builds and signs a source's sample events. Each call is about a new document."""

    source: Source
    profile: Profile
    keys: list[Key]
    """The keys that the handler should hold, newest first."""
    scenarios: dict[str, Scenario]

    def sequence(self, scenario: str = "accepted") -> list[Request]:
        return build_requests(self.scenarios[scenario], {}, now_ms())

    def one(self) -> Request:
        return self.sequence()[0]

    def signed(self, request: Request, key: Key | None = None, offset: int = 0, attempt: int = 1) -> Request:
        planned = PlannedDelivery(request, 1, attempt=attempt)
        return signed_request(self.profile, key or self.keys[0], planned, offset)

    def envelope(self, request: Request) -> Envelope:
        return read_envelope(self.profile, self.source, Payload(request))

    def state_name(self, request: Request) -> str | None:
        """Returns the state that an event leaves its document in, where the vendor's profile says."""
        kind, payload = self.envelope(request).event_type, Payload(request)
        return next((state.name for state in self.profile.promises.states if state.fits(kind, payload)), None)
