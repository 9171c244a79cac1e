"""The set-up file: a workspace's settings as TOML, to commit and to apply elsewhere."""
