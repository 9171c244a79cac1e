"""Says why a request got no response, in the same words whichever client sent it."""

import ssl

from hookscope.i18n import N_, _
from hookscope.model.response import Response, SendFailure

_SENTENCES = {
    SendFailure.UNREACHABLE: N_("Could not connect to {host}: {reason}."),
    SendFailure.TIMED_OUT: N_("{host} did not answer within {seconds:g} s."),
    SendFailure.NOT_HTTP: N_("What {host} answered is not HTTP."),
    SendFailure.CLOSED_EARLY: N_("{host} closed the connection without a whole reply."),
    # The error's own text may quote the header, which may be a token.
    SendFailure.INVALID: N_("The request holds a method, target or header that HTTP does not allow."),
}


def no_response(
    failure: SendFailure, host: str = "", cause: BaseException | None = None, timeout: float = 0
) -> Response:
    """Returns the response that stands for a failure. `cause` is why a connection could not be made."""
    text = _(_SENTENCES[failure]).format(host=host, seconds=timeout, reason=cause and _reason(cause))
    return Response(None, error=text, failure=failure)


def _reason(error: BaseException) -> str:
    if isinstance(error, ConnectionRefusedError):
        return _("nothing is listening there")
    if isinstance(error, TimeoutError):
        return _("it did not take the connection in time")
    if isinstance(error, ssl.SSLCertVerificationError):
        text = _("its certificate is not trusted ({detail}). SSL_CERT_FILE can name more to trust")
        return text.format(detail=getattr(error, "verify_message", error))
    if isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return _("it does not speak HTTPS. Try http://")
    return (getattr(error, "strerror", None) or str(error)).rstrip(".") or _("it closed the connection")
