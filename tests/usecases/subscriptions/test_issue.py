def test_a_document_that_goes_nowhere_is_no_success(cli, sandbox, handler):
    assert "Subscribe, and" in cli("sandbox", "issue", "notta-sandbox", status=1).stderr
    assert "Make a key" in cli("sandbox", "issue", "cufy-sandbox", status=1).stderr
    cli("subs", "create", "notta-sandbox", "--url", handler.url, "--events", "dte.rejected")
    cli("subs", "create", "notta-sandbox", "--url", "https://shop.example/notta")
    missed = cli("sandbox", "issue", "notta-sandbox", "accepted", status=1)
    assert f"Nothing will arrive. The sandbox has issued document {missed.stdout.strip()}," in missed.stderr
    assert cli("sandbox", "issue", "notta-sandbox", "rejected").stderr == ""
