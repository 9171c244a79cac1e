import time
from concurrent.futures import ThreadPoolExecutor

from hookscope.secrets import system_keyring
from hookscope.secrets.vault import Vault
from hookscope.store.sources import all_secrets
from tests.support.traffic import SECRET


def test_threads_that_want_a_secret_at_once_share_one_read(workspace, add_source, monkeypatch):
    secrets, vault = all_secrets(workspace.log, add_source().name), Vault(workspace.folders.data)
    reads, start_reading = [], system_keyring.start_reading

    def start_slowly(entry):
        reads.append(entry)
        time.sleep(0.05)
        return start_reading(entry)

    monkeypatch.setattr(system_keyring, "start_reading", start_slowly)
    with ThreadPoolExecutor(2) as pool:
        values = [keys[0].value for keys in pool.map(vault.keys, [secrets] * 2)]
    assert (values, len(reads)) == ([SECRET] * 2, 1)
