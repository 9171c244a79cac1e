-- Works out the flags of each row that is inserted into `flagging`: a new delivery, or with an id, an old one.
-- It is SQL so that a whole batch is flagged and written in one call, while Python serves the next batch.
-- Only deliveries with a lower id count, and each answer takes one index look-up however long the log is.
--
-- A verified delivery answers only to verified ones, so that a forgery cannot flag the real event.
-- An unverified one answers to both kinds. Any other gets no flag.

CREATE TEMP VIEW flagging (
    id, received_at, source, method, size, status, answered, ruled,
    vendor, verdict, secret_id, event_id, event_type, document_id, order_text, order_value, test,
    cut, timed, lossy, target, headers, body
) AS SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0;

CREATE TEMP TRIGGER flag INSTEAD OF INSERT ON flagging BEGIN
    INSERT INTO deliveries (
        id, received_at, source, method, size, status, answered, ruled,
        vendor, verdict, secret_id, event_id, event_type, document_id, order_text, order_value, test,
        flags, first_id, repeat_of, late_after, leads
    )
    SELECT
        new.id, new.received_at, new.source, new.method, new.size, new.status, new.answered, new.ruled,
        new.vendor, new.verdict, new.secret_id, new.event_id, new.event_type, new.document_id,
        new.order_text, new.order_value, new.test,
        CASE WHEN accepted THEN $DUPLICATE WHEN refused THEN $RETRY ELSE 0 END
            | CASE WHEN first_id AND (SELECT body FROM requests WHERE id = first_id)
                != coalesce(new.body, (SELECT body FROM requests WHERE id = new.id)) THEN $CONFLICT ELSE 0 END
            | CASE WHEN ahead AND accepted IS NULL THEN $OUT_OF_ORDER ELSE 0 END
            | CASE WHEN new.test AND $counts THEN $TEST ELSE 0 END,
        first_id,
        coalesce(accepted, refused),
        CASE WHEN accepted IS NULL THEN ahead END,
        $takes_part_in_order AND new.answered AND coalesce(new.order_value > furthest_alike, 1)
    FROM (
        SELECT *, nullif(min(coalesce(accepted, $never), coalesce(refused, $never)), $never) AS first_id FROM (
            SELECT
                nullif(min(coalesce(accepted_v, $never), coalesce(accepted_u, $never)), $never) AS accepted,
                nullif(min(coalesce(refused_v, $never), coalesce(refused_u, $never)), $never) AS refused,
                CASE WHEN new.verdict = 'verified' THEN v.order_value ELSE u.order_value END AS furthest_alike,
                CASE
                    WHEN u.order_value > new.order_value
                        AND coalesce((u.order_value, -u.id) > (v.order_value, -v.id), 1) THEN u.id
                    WHEN v.order_value > new.order_value THEN v.id
                END AS ahead
            FROM (SELECT $verified_history, $unverified_history)
            LEFT JOIN deliveries AS v ON v.id = leader_v
            LEFT JOIN deliveries AS u ON u.id = leader_u
        )
    )
    WHERE true
    ON CONFLICT (id) DO UPDATE
    SET (flags, first_id, repeat_of, late_after, leads)
        = (excluded.flags, excluded.first_id, excluded.repeat_of, excluded.late_after, excluded.leads)
    WHERE (flags, first_id, repeat_of, late_after, leads)
        IS NOT (excluded.flags, excluded.first_id, excluded.repeat_of, excluded.late_after, excluded.leads);

    INSERT INTO requests
    SELECT last_insert_rowid(), new.cut, new.timed, new.lossy, new.target, new.headers, new.body
    WHERE new.id IS NULL;
END;
