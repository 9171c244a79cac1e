import tomllib

from hookscope.usecases.sources.manage import all_sources

URL = "https://handler.example/" + "long/" * 80 + "<b>end</b>"
SETUP = f"""version = 1
columns = ["body.data.folio"]
[sources.notta]
vendor = "notta"
api_key_env = "NOTTA_KEY"
supply = ["secret"]
destinations.staging.url = "{URL}"
"""


def test_a_file_is_previewed_applied_and_exported(ui, workspace, tmp_path):
    (path := tmp_path / "team.toml").write_text(SETUP)
    for answer, sources in (("Cancel", 0), ("Apply", 1)):
        ui.trigger("Apply a set-up file…")
        ui.choose_file(path)
        shown = ui.control("What it does").toPlainText()
        assert shown.startswith(f"Deliveries or keys would go to\n{URL}")
        assert "NOTTA_KEY\nthe API key of notta, sent to " in shown
        assert ui.front().cancel_button.isDefault()
        ui.press(answer)
        ui.until(lambda: ui.front() is ui.window)
        assert len(all_sources(workspace)) == sources
    ui.sees("Add the signing secret of notta.")
    ui.until(lambda: ui.window.deliveries.header.has_column("body.data.folio"))

    ui.trigger("Export the set-up…")
    ui.choose_file(exported := tmp_path / "out.toml")
    ui.until(exported.exists)
    assert tomllib.loads(exported.read_text())["sources"]["notta"]["api_key_env"] == "NOTTA_KEY"
    ui.trigger("Apply a set-up file…")
    ui.choose_file(exported)
    ui.sees("Nothing to change")
