-- Works out the flags of each row that is inserted into `flagging`: a new delivery, or with an id, an old one.
-- It is SQL so that a whole batch is flagged and written in one call. Only deliveries with a lower id count,
-- and each answer takes one index look-up however long the log is. flag_rules.py fills in the names.
--
-- A verified delivery answers only to verified ones, so that a forgery cannot flag the real event.
-- An unverified one answers to both kinds. Any other gets no flag.
--
-- Each step is a view with a trigger, since INSERT ... SELECT would open a temporary table for every row.

CREATE TEMP VIEW flagging ($columns) AS SELECT $blanks;

CREATE TEMP TRIGGER look_up_history INSTEAD OF INSERT ON flagging BEGIN
    INSERT INTO with_history VALUES ($values, $verified_history, $unverified_history);
END;

CREATE TEMP VIEW with_history ($columns, accepted_v, refused_v, leader_v, accepted_u, refused_u, leader_u)
AS SELECT $blanks, 0, 0, 0, 0, 0, 0;

CREATE TEMP TRIGGER weigh_history INSTEAD OF INSERT ON with_history BEGIN
    INSERT INTO with_findings VALUES (
        $values,
        coalesce(min(new.accepted_v, new.accepted_u), new.accepted_v, new.accepted_u),
        coalesce(min(new.refused_v, new.refused_u), new.refused_v, new.refused_u),
        CASE WHEN new.leader_u IS NULL THEN (
            SELECT id FROM deliveries WHERE id = new.leader_v AND order_value > new.order_value
        ) ELSE (
            SELECT id FROM deliveries WHERE id IN (new.leader_v, new.leader_u) AND order_value > new.order_value
            ORDER BY order_value DESC, id LIMIT 1
        ) END,
        $takes_part_in_order AND new.answered AND NOT EXISTS (
            SELECT 1 FROM deliveries WHERE order_value >= new.order_value
            AND id = CASE new.verdict WHEN 'verified' THEN new.leader_v ELSE new.leader_u END
        )
    );
END;

-- `accepted` and `refused` are the event's first deliveries that did and did not get 2xx.
-- `ahead` is the delivery that had taken the document furthest, if that is further than this one.
CREATE TEMP VIEW with_findings ($columns, accepted, refused, ahead, leads) AS SELECT $blanks, 0, 0, 0, 0;

CREATE TEMP TRIGGER write INSTEAD OF INSERT ON with_findings BEGIN
    INSERT INTO deliveries ($delivery_columns, flags, first_id, repeat_of, late_after, leads) VALUES (
        $delivery_values,
        CASE WHEN new.accepted THEN $DUPLICATE WHEN new.refused THEN $RETRY ELSE 0 END
            | CASE WHEN $first AND (SELECT body FROM requests WHERE id = $first)
                != coalesce(new.body, (SELECT body FROM requests WHERE id = new.id)) THEN $CONFLICT ELSE 0 END
            | CASE WHEN new.ahead AND new.accepted IS NULL THEN $OUT_OF_ORDER ELSE 0 END
            | CASE WHEN new.test AND $counts THEN $TEST ELSE 0 END,
        $first,
        coalesce(new.accepted, new.refused),
        CASE WHEN new.accepted IS NULL THEN new.ahead END,
        new.leads
    )
    ON CONFLICT (id) DO UPDATE
    SET (flags, first_id, repeat_of, late_after, leads)
        = (excluded.flags, excluded.first_id, excluded.repeat_of, excluded.late_after, excluded.leads)
    WHERE (flags, first_id, repeat_of, late_after, leads)
        IS NOT (excluded.flags, excluded.first_id, excluded.repeat_of, excluded.late_after, excluded.leads);

    INSERT INTO requests SELECT last_insert_rowid(), $request_values WHERE new.id IS NULL;
END;
