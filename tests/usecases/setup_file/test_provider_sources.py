from tests.support.vectors import VECTORS

CERTIFICATE = next(each.secret for each in VECTORS if each.vendor == "paypal")


def test_every_kind_of_source_travels_without_its_secrets(cli, tmp_path):
    for options in (
        "plain --vendor none --event-field id",
        "twilio --vendor twilio --signed-url https://hooks.example.com/twilio",
        "paypal --vendor paypal --set webhook_id=WH-123",
        "meta --vendor meta --set-env verify_token=META_TOKEN",
        "gitlab --vendor gitlab",
    ):
        cli("source", "add", *options.split())
    cli("source", "add", "pages", "--vendor", "meta", "--set", "verify_token", input="hidden-one")
    cli("secret", "add", "gitlab", input="hidden-two")
    cli("secret", "add", "gitlab", "--env", "GITLAB_TOKEN")
    cli("secret", "add", "paypal", input=CERTIFICATE)
    cli("setup", "export", "-o", path := tmp_path / "team.toml")
    assert "hidden-" not in path.read_text()

    elsewhere = "--data-dir", tmp_path / "colleague"
    preview = cli("setup", "apply", path, "--yes", *elsewhere).output
    assert "META_TOKEN\n      the setting verify_token of meta" in preview
    assert "GITLAB_TOKEN\n      a signing secret of gitlab" in preview
    assert "Give pages its verify_token." in preview
    assert "Nothing to change" in cli("setup", "apply", path, "--yes", *elsewhere).output
    assert cli.json("source", "list", *elsewhere) == cli.json("source", "list")
    (key,) = cli.json("secret", "list", "paypal", *elsewhere)
    assert cli("secret", "reveal", "paypal", key["id"], *elsewhere).stdout.strip() == CERTIFICATE.strip()
