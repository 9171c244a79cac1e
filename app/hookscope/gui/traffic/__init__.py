"""The strip of traffic above the lists, and its incidents."""
