from hookscope.model.subscription import Listing, Subscription, SubscriptionState
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.subscriptions.repoint import (
    active_on,
    on_stale_urls,
    pause_or_delete,
    refresh_listings,
    repoint,
)
from tests.support.vendor_apis import NOTTA_SUBSCRIPTION, reply

OLDER, OLD, NEW = "https://older.example", "https://old.example", "https://new.example"


def listed(workspace, source, *urls):
    found = tuple(Subscription(url, url, ("dte.emitted",), SubscriptionState.ACTIVE) for url in urls)
    subscription_store.save_listing(workspace.log, source.name, Listing(0, found))
    for url in (OLDER, OLD, NEW):
        subscription_store.remember_public_url(workspace.log, url)


def left_behind(workspace):
    return [(each.source.name, each.subscription.url) for each in on_stale_urls(workspace, NEW)]


def test_only_subscriptions_on_our_own_earlier_urls_are_offered(workspace, add_source):
    listed(workspace, add_source(), f"{OLD}/notta?a=1", f"{OLD}.org/notta", "https://shop.example/notta")
    assert left_behind(workspace) == [("notta", f"{OLD}/notta?a=1")]
    assert on_stale_urls(workspace, NEW)[0].url_under(NEW) == f"{NEW}/notta?a=1"


def test_a_stale_listing_neither_hides_a_subscription_nor_deletes_one(workspace, vendor):
    listed(workspace, vendor.source(), f"{OLD}/notta")
    [offered] = active_on(workspace, [OLD])
    moved = {**NOTTA_SUBSCRIPTION, "id": offered.subscription.id}
    vendor.replies["GET"] = reply(200, [moved, {**NOTTA_SUBSCRIPTION, "url": f"{OLDER}/notta"}])
    refresh_listings(workspace)
    assert left_behind(workspace) == [("notta", f"{OLDER}/notta")]
    pause_or_delete(workspace, offered)
    assert "left alone" in repoint(workspace, offered, NEW, print)[0]
    assert {each.method for each in vendor.calls()} == {"GET"}


def test_moving_never_puts_two_on_one_url(workspace, add_source):
    source = add_source()
    listed(workspace, source, f"{OLDER}/notta", f"{OLD}/notta")
    assert left_behind(workspace) == [("notta", f"{OLD}/notta")]
    listed(workspace, source, f"{OLD}/notta", f"{NEW}/notta")
    assert left_behind(workspace) == []


def test_sources_that_share_an_api_key_each_move_their_own(workspace, add_source):
    for name in ("a", "b"):
        listed(workspace, add_source(name=name), f"{OLD}/a", f"{OLD}/b")
    assert left_behind(workspace) == [("a", f"{OLD}/a"), ("b", f"{OLD}/b")]
