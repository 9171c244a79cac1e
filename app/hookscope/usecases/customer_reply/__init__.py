"""The reply that support sends to a customer: a few plain sentences that claim only what was proved."""
