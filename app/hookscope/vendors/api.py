"""What a profile says of the vendor's management API."""

from hookscope.vendors.section import Section


class Api(Section, frozen=True):
    pass
