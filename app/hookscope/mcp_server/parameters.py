"""The parameters that several tools share, with the descriptions that an assistant reads."""

from typing import Annotated

from pydantic import Field

from hookscope.usecases.deliveries.query import filter_states

MAX_ROWS = 100

DeliveryId = Annotated[int, Field(ge=1, lt=1 << 53, description="A delivery's id, from list_deliveries.")]
Limit = Annotated[int, Field(ge=1, le=MAX_ROWS)]
Timeout = Annotated[float, Field(ge=0, le=300, description="Seconds to wait.")]
HandlerUrl = Annotated[
    str,
    Field(
        max_length=2000, description="The handler's URL on this machine, as http://localhost:3000/webhooks."
    ),
]
DeliveryFilter = Annotated[
    str,
    Field(
        description="Terms that must all match, such as `source:notta verdict:bad_signature type:dte.* "
        'doc:ID event:ID status:4xx since:10m id:41..50 body.data.folio:336 header.user-agent:Notta* "free '
        'text"`. A leading minus excludes, and a comma means or. Text is matched after masking. `is:` takes '
        f"{', '.join(filter_states())}."
    ),
]
DocumentFilter = Annotated[
    str,
    Field(
        description="Terms that must all match, such as `source:notta state:unfinished problem:any doc:ID "
        "name:336 type:dte.rejected since:1h`. Free text, body.NAME: and header.NAME: are refused here."
    ),
]
