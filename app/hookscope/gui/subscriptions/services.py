"""What the Subscriptions pane borrows from the window."""

from typing import NamedTuple

from hookscope.gui.subscriptions.public_url import PublicUrl
from hookscope.gui.subscriptions.sandbox_host import SandboxHost
from hookscope.gui.subscriptions.secret_guard import SecretGuard
from hookscope.gui.widgets.controls import Slot
from hookscope.model.source import Source, source_url


class SubscriptionServices(NamedTuple):
    """Holds the objects that last as long as the window, whether or not the pane has been opened."""

    guard: SecretGuard
    public: PublicUrl
    sandbox: SandboxHost
    go_public: Slot

    def destination(self, source: Source, local_url: str | None) -> str:
        """Returns the URL that a source's vendor should deliver to, or "" while there is none."""
        base_url = local_url if source.sandbox else self.public.url
        return source_url(base_url, source.name) if base_url else ""
