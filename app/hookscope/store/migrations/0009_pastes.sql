-- The text that an imported request was read from, where the two differ.
CREATE TABLE pastes (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    paste BLOB NOT NULL  -- MessagePack: the text, and the readings of its body that no secret has yet decided.
);
