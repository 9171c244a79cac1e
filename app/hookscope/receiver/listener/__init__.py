"""The process that speaks HTTP. It opens neither the log nor the keyring."""
