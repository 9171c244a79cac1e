"""Says what is proved by the guess that gave a request's digest."""

from collections.abc import Iterator

from hookscope.i18n import N_
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.request import Arrival
from hookscope.model.sentence import Sentence
from hookscope.vendors.signing.causes import headers
from hookscope.vendors.signing.causes.secrets import (
    secret_cause,
)
from hookscope.vendors.signing.causes.trials import DigestMatch
from hookscope.vendors.signing.timing import was_live


def proved_by(match: DigestMatch, arrival: Arrival, *, own: bool, expected: bool) -> Iterator[Cause]:
    """Yields the causes. `own` says that the key is the source's, and `expected` that it applied."""
    candidates, key = match.scheme_guess.candidates, match.key.key
    scheme, hash_name = candidates.profile.signature, match.hash_name
    causes = [*match.body.causes, *match.scheme_guess.causes, *match.key.causes]
    if match.digest and hash_name == scheme.hash:
        causes += headers.digest_causes(candidates, match.digest, scheme.encode_digest(match.digest))
    elif match.digest:
        message = N_("This signature is made with {found}. {vendor} uses {wanted}.")
        text = Sentence(
            message, found=hash_name.upper(), vendor=candidates.profile.title, wanted=scheme.hash.upper()
        )
        causes.append(Cause(CauseCode.OTHER_SCHEME, text))
    causes += headers.timestamp_causes(candidates, arrival)
    if not was_live(scheme, key.secret, candidates.dated, arrival.received_at):
        message = N_(
            "It was signed with “{label}” of {source}, which was retired at {time}. "
            "Give the signer the new secret, or make this one live again."
        )
        yield secret_cause(key, CauseCode.RETIRED_SECRET, message)
    elif own and not expected:
        message = N_(
            "It was signed with “{label}” of {source}, which is held under another key id than the "
            "request names. Correct the key id on one side."
        )
        yield secret_cause(key, CauseCode.OTHER_SECRET, message)
    elif not own or not causes:
        message = N_(
            "It was signed with “{label}” of {source}, which is not the secret that it was checked "
            "with. Point the subscription at that source, or check it with that secret."
        )
        yield secret_cause(key, CauseCode.OTHER_SECRET, message)
    yield from causes
