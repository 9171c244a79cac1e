"""Takes secrets and credentials out of whatever leaves Hookscope, or is kept as a record of a call."""
