"""What a coding assistant may see and do: masked reading, and sending to this machine alone."""
