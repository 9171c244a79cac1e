"""One plain sentence for each way in which a signature, its timestamp or its event is refused."""

from hookscope.i18n import _
from hookscope.model.verdict import Verdict
from hookscope.text import format_duration, shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.coverage_text import is_token, schemes_of
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.check import parsed_signatures
from hookscope.vendors.signing.scheme import first_header
from hookscope.vendors.signing.timing import age, tolerance_for


def bad_signature_text(inspection: Inspection) -> str:
    if inspection.only_test_keys:
        return _(
            "The source's test key pair did not sign it. If the vendor did, add the vendor's public key."
        )
    if is_token(inspection):
        return _("Its token is none of the secrets that it was checked with.")
    if any(scheme.signs_url for scheme in schemes_of(inspection)):
        text = _(
            "No secret gives this signature for {url}: the request changed, or the URL or secret is another."
        )
        return text.format(url=shortened(visible(inspection.signed_url.partition("?")[0]), 200))
    return _("No secret gives this signature: the body changed, or another secret signed it.")


def malformed_text(inspection: Inspection, profile: Profile) -> str:
    scheme = profile.signature
    for names in filter(None, (scheme.header, scheme.timestamp_header, scheme.id_header)):
        if first_header(inspection.arrival.request, names) is None:
            return _("The {header} header is missing.").format(header=names[0])
    if scheme.field:
        text = _("The signature in {field} is missing, or is not written as {vendor} writes it.")
        return text.format(field=scheme.place, vendor=profile.title)
    if scheme.grammar == "rfc9421":
        return _("The Signature and Signature-Input headers are not written as RFC 9421 requires.")
    form = f"{scheme.place}: {scheme.format}"
    if scheme.timestamp_header:
        form += f", {scheme.timestamp_header[0]}: {{timestamp}}"
    text = _("The signature is not written as {vendor} writes it ({form}).")
    return text.format(vendor=profile.title, form=form)


def stale_text(inspection: Inspection, profile: Profile) -> str:
    scheme, signature = next(
        parsed_signatures(profile, inspection.arrival.request), (profile.signature, None)
    )
    if signature is None or signature.timestamp is None:
        return _("The signature is right, but its timestamp is outside the tolerance.")
    if not inspection.arrival.timed:
        return _("The signature is right, but no clock could accept its timestamp.")
    seconds = age(scheme, signature.timestamp, inspection.delivery.received_at)
    limit = tolerance_for(scheme, seconds)
    if abs(seconds) <= limit:
        return _("The signature is right, but had expired when it arrived.")
    if seconds > 0:
        text = _("The signature is right, but is dated {gap} before it arrived. {vendor} allows {limit}.")
    else:
        text = _("The signature is right, but is dated {gap} after it arrived. {vendor} allows {limit}.")
    return text.format(gap=format_duration(seconds), vendor=profile.title, limit=format_duration(limit))


def unexpected_field_text(inspection: Inspection, profile: Profile) -> str:
    fields, source, payload = profile.envelope, inspection.source, Payload(inspection.arrival.request)
    unmet: list[tuple[tuple[str, ...], str]]
    if inspection.delivery.verdict is Verdict.UNSUPPORTED and fields.version:
        unmet = [((fields.version.field,), ", ".join(f'"{each}"' for each in fields.version.known))]
    else:
        stated = ((fields.company_id, source.company_id), (fields.environment, source.environment))
        unmet = [(paths, own) for paths, own in stated if paths and own and payload.text(paths) != own]
    for paths, expected in unmet:
        if found := payload.text(paths):
            text = _("The signature holds, but {field} is {found}, where {expected} is expected.")
        else:
            text = _("The signature holds, but {field} is missing, where {expected} is expected.")
        return text.format(
            field=paths[0], found=shortened(visible(found or ""), 60), expected=visible(expected)
        )
    return _("The signature holds, but the event is for another company or environment.")
