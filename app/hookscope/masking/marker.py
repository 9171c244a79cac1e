"""The word that masking leaves, and the header by which an exported request says that its body has it."""

from hookscope.model.request import Request

MASK = "REDACTED"
MASKED_HEADER = b"Hookscope-Masked"


def marked_as_masked(request: Request) -> Request:
    """Returns the request with the header that says that its body is no longer the one that was signed."""
    return request.with_header(MASKED_HEADER, b"body")


def has_masked_body(request: Request) -> bool:
    """Returns whether an export masked this request's body. Only an import may take its word for that."""
    return request.header(MASKED_HEADER.lower()) is not None
