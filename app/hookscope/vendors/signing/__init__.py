"""Signature schemes: signing, verifying, detecting a scheme, and explaining a failure."""
