import os

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from hookscope.usecases.sources.secrets import reveal_secret, secrets_of

termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminal that Python can open.")

KEY = ec.derive_private_key(7, ec.SECP256R1()).public_key()
PEM = KEY.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


@pytest.mark.parametrize(
    ("pasted", "status", "stored"), [("\n" + PEM, 0, [PEM.strip()]), (PEM[:27] + "\x04", 1, [])]
)
def test_a_pasted_key_is_read_whole_and_never_shown(cli, workspace, add_source, pasted, status, stored):
    source = add_source("sendgrid", secret=None)
    ours, theirs = os.openpty()
    with os.fdopen(ours, "r+b", buffering=0) as keyboard, os.fdopen(theirs, "r+b", buffering=0) as terminal:
        process = cli.start("secret", "add", "sendgrid", stdin=terminal, start_new_session=True)
        assert process.stderr.read(8) == "Secret: "
        assert not termios.tcgetattr(terminal)[3] & termios.ECHO
        keyboard.write(pasted.replace("\n", "\r").encode())
        assert process.wait(20) == status
        assert termios.tcgetattr(terminal)[3] & termios.ECHO
    assert [reveal_secret(workspace, each) for each in secrets_of(workspace, source)] == stored
