"""Made-up sequences of events: their templates, their twists, and signing them as a vendor would."""
