"""The values of secrets and API keys: in the keyring, the environment or memory, and never in a file."""
