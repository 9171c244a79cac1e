-- The batches in which some events are repeats, and others are not. No flag of the delivery says so.
CREATE INDEX partial_repeats ON batches (id) WHERE repeats > 0 AND repeats < listed;
