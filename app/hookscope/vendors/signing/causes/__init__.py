"""The search for why a signature was refused. It is pure and bounded, and reports only what it proves."""
