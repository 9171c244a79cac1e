from tests.support.batches import put_batch
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


def test_a_tab_shows_only_where_it_applies(ui, workspace, add_source):
    def offered():
        tabs = ui.detail.tabs
        return {tabs.tabText(place) for place in range(tabs.count()) if tabs.isTabVisible(place)}

    add_source()
    add_source("gocardless")
    ui.select(put(workspace, signed_request(notta_body())))
    ui.open_tab("Vendor's state")
    single = offered()
    ui.select(put_batch(workspace, "e1 created PM1 1", "e2 confirmed PM1 5"))
    assert (single - offered(), offered() - single) == ({"Vendor's state"}, {"Events (2)"})
    assert ui.detail.tabs.currentIndex() == 0
