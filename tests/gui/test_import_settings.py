from tests.gui.test_import_export import paste
from tests.support.files import as_curl
from tests.support.logs import logged
from tests.support.vectors import VECTORS


def test_a_vendors_further_setting_is_asked_for_and_used(ui, workspace):
    vector = next(each for each in VECTORS if each.vendor == "paypal" and each.valid)
    headers = [(name.decode(), value.decode()) for name, value in vector.request.headers]
    paste(ui, as_curl(vector.request.body, headers))
    ui.sees("It looks like PayPal.")
    ui.control("Secret").setText(vector.secret)
    ui.type("Webhook id", vector.settings["webhook_id"])
    ui.press("Import")
    ui.until(lambda: ui.front() is ui.window and ui.ids() == [1])
    assert [each.verdict for each in logged(workspace)] == ["verified"]
