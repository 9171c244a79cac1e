"""The live list of deliveries."""
