-- The last parcel of a spool that the log took in, so that none is added twice after a crash.
CREATE TABLE last_parcel (spool TEXT NOT NULL, number INTEGER NOT NULL);
INSERT INTO last_parcel VALUES ('', 0);
