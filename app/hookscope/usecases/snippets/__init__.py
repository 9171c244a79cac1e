"""Code made from a vendor's profile: a correct handler to start from, in each language."""
