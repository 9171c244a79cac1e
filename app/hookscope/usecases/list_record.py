"""The JSON record of a listed delivery. It is apart from `records`, whose imports would slow `log` down."""

from hookscope.usecases.deliveries.query import ListRow


def list_record(row: ListRow) -> dict[str, object]:
    """Returns a delivery as `log` and `wait` give it. Scripts rely on these keys."""
    sent = row.send_status
    return {
        **row.delivery.summary(),
        "forward": sent and sent.forward,
        "handler_status": sent and sent.status,
    }
