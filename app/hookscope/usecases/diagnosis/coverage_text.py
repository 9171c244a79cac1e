"""Says what a correct signature proves, which for some vendors is less than that the body is unaltered."""

from collections.abc import Iterator

from hookscope.i18n import N_, _
from hookscope.masking.tokens import withheld_ids
from hookscope.model.provenance import VerdictBasis
from hookscope.model.verdict import DIGEST_MATCHED
from hookscope.text import shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.vendors.signing.check import parsed_signatures
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signature import Coverage, coverage

_LIMITS = {
    Coverage.ALL_FIELDS: N_("The signature covers the form's fields, but not how they are written."),
    Coverage.SOME_FIELDS: N_(
        "The signature covers only part of the body, so the rest could have been changed."
    ),
    Coverage.NONE: N_("The signature does not cover the body, which could have been changed."),
}


def schemes_of(inspection: Inspection) -> list[Scheme]:
    """Returns the schemes under which a delivery carries a signature, or else all of its vendor's."""
    if (profile := inspection.profile) is None:
        return []
    carried = [scheme for scheme, _signature in parsed_signatures(profile, inspection.arrival.request)]
    return carried or list(profile.schemes)


def is_token(inspection: Inspection) -> bool:
    """Returns whether the delivery proves its sender by a token or password, and signs nothing."""
    return any(scheme.algorithm == "token" for scheme in schemes_of(inspection))


def coverage_of(inspection: Inspection) -> Coverage | None:
    """Returns what a signature that matched vouches for. Where several may have, it is the least."""
    if inspection.delivery.verdict not in DIGEST_MATCHED:
        return None
    found = [coverage(scheme, inspection.arrival.request) for scheme in schemes_of(inspection)]
    return max(found, key=list(Coverage).index, default=None)


def verified_text(inspection: Inspection) -> str:
    """Returns the sentences for a verified delivery."""
    covered, label = coverage_of(inspection), shortened(visible(inspection.secret_label or ""), 100)
    if is_token(inspection):
        text = _("It carries the token “{label}”.") if label else _("It carries the right token.")
        return " ".join(
            [text.format(label=label), _("Nothing is signed, so the body could have been changed.")]
        )
    whole = covered is Coverage.BODY
    if inspection.test_key:
        text = _("Signed with a test key pair, so it is not from the vendor.")
    elif inspection.provenance and inspection.provenance.other_body:
        text = _("The signature fits only one of the bodies in the text.")
    elif whole and inspection.provenance and inspection.provenance.restored:
        text = _("Correctly signed, once what copying changed is undone.")
    elif label and any(scheme.uses_public_key for scheme in schemes_of(inspection)):
        text = (
            _("The public key “{label}” verifies it, and it is unaltered.")
            if whole
            else _("The public key “{label}” verifies it.")
        )
    elif label:
        text = (
            _("Signed with the secret “{label}”, and unaltered.")
            if whole
            else _("Signed with the secret “{label}”.")
        )
    elif whole and inspection.basis is VerdictBasis.TYPED:
        text = _("Signed with the secret that was typed, and unaltered.")
    else:
        text = _("Correctly signed, and unaltered.") if whole else _("Correctly signed.")
    return " ".join([text.format(label=label), *_limit(inspection, covered)])


def coverage_remarks(inspection: Inspection, *, verified: bool) -> Iterator[str]:
    """Yields the limits of a refused delivery's correct signature, and what was kept out of the log."""
    if (covered := coverage_of(inspection)) and not verified:
        if inspection.test_key:
            yield _("Signed with a test key pair, so it is not from the vendor.")
        yield from _limit(inspection, covered)
    if withheld_ids(inspection.arrival):
        yield _("Its token is not in the log. A marker stands for it, until it is forwarded or replayed.")


def _limit(inspection: Inspection, covered: Coverage | None) -> list[str]:
    if any("body_crc32" in scheme.signed_values for scheme in schemes_of(inspection)):
        return [
            _("Only a checksum of the body is signed. That shows an accident, but not a deliberate change.")
        ]
    if covered not in _LIMITS or (covered is Coverage.NONE and not inspection.arrival.request.body):
        return []
    return [_(_LIMITS[covered])]
