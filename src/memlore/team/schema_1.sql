-- Every table is keyed by project first, and no key or query joins two projects.
CREATE SCHEMA memlore;

CREATE TYPE memlore.level AS ENUM ('reader', 'writer', 'admin');

CREATE TABLE memlore.projects (
    project text COLLATE "C" PRIMARY KEY CHECK (length(project) BETWEEN 1 AND 100),
    -- Differs once a database was emptied and the project made again.
    birth uuid NOT NULL DEFAULT gen_random_uuid(),
    -- The first commit, which tells a namesake from the project.
    repository text,
    model text CHECK (length(model) <= 200),
    everyday halfvec
);

-- By role and not by name, so that a new role does not inherit from a dropped one of the same name.
CREATE TABLE memlore.members (
    project text COLLATE "C" REFERENCES memlore.projects ON DELETE CASCADE,
    member regrole,
    level memlore.level NOT NULL,
    PRIMARY KEY (project, member)
);

-- How often an entry has come or gone: it holds while `step` is odd. This is all that stays of a removed one.
CREATE TABLE memlore.steps (
    project text COLLATE "C" REFERENCES memlore.projects ON DELETE CASCADE,
    id text COLLATE "C" CHECK (id ~ '^[0-9a-f]{12}$'),
    step integer NOT NULL CHECK (step BETWEEN 1 AND 1000000000),
    is_finding boolean NOT NULL,
    author text NOT NULL DEFAULT session_user,
    PRIMARY KEY (project, id)
);

-- A long entry has one row for each piece. `terms` are split and stemmed by memlore, as in its own catalog.
CREATE TABLE memlore.entries (
    project text COLLATE "C",
    id text COLLATE "C",
    piece integer CHECK (piece >= 0),
    embedding halfvec,
    kind text NOT NULL CHECK (length(kind) <= 100),
    date text COLLATE "C" CHECK (date ~ '^\d{4}-\d\d-\d\d$'),
    until text COLLATE "C" CHECK (until ~ '^\d{4}-\d\d-\d\d$'),
    author text NOT NULL DEFAULT session_user,
    role text NOT NULL CHECK (length(role) <= 100),
    origin text NOT NULL CHECK (length(origin) <= 100),
    retired boolean NOT NULL,
    path text NOT NULL CHECK (length(path) <= 1000),
    line integer NOT NULL,
    key bigint NOT NULL,
    heading text NOT NULL CHECK (length(heading) <= 1000),
    trail text NOT NULL CHECK (length(trail) <= 1000),
    text text NOT NULL CHECK (length(text) BETWEEN 1 AND 2000),
    terms text[] COLLATE "C" NOT NULL,
    links text[] COLLATE "C" NOT NULL CHECK (cardinality(links) <= 100 AND array_ndims(links) = 1),
    PRIMARY KEY (project, id, piece),
    FOREIGN KEY (project, id) REFERENCES memlore.steps ON DELETE CASCADE
);
-- A search reads every vector of its projects, so they stay in their rows.
ALTER TABLE memlore.entries ALTER embedding SET STORAGE MAIN;
-- Each look-up reads the whole list of pending rows, so it is kept short.
CREATE INDEX entries_by_token ON memlore.entries USING gin ((terms || links)) WITH (gin_pending_list_limit = 256);
ALTER INDEX memlore.entries_by_token ALTER 1 SET STATISTICS 0;

-- The projects in which whoever logged in has at least this level. SET ROLE changes nothing.
CREATE FUNCTION memlore.allowed(least_level memlore.level) RETURNS text[]
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT array(
        SELECT DISTINCT project FROM memlore.members
        WHERE level >= least_level AND pg_has_role(session_user, member::oid, 'USAGE')
    )
$$;

-- The same as the keys of an object, for policies. PostgreSQL runs the cheapest condition first, and `= ANY` would
-- come after a member's own `text < 'guess'`: EXPLAIN ANALYZE would then show whether a hidden row passed the guess.
-- A subscript costs nothing, and so is always first.
CREATE FUNCTION memlore.reach(least_level memlore.level) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT jsonb_object_agg(project, true) FROM unnest(memlore.allowed(least_level)) project
$$;

-- The keys of the rows with the rarest of `tokens`. Under row-level security PostgreSQL uses no index for an operator
-- that is not leakproof, so this runs as the owner. It gives keys only, and only of the caller's projects.
CREATE FUNCTION memlore.matching(
    tokens text[], most integer, kinds text[], first_day text, last_day text, held_on text
) RETURNS TABLE (project text, id text, piece integer, score double precision)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    readable text[] := memlore.allowed('reader');
    -- A token with more rows than this is common: it counts little, and is also looked for together with others.
    enough CONSTANT integer := 500;
BEGIN
    RETURN QUERY
    WITH visible AS NOT MATERIALIZED (
        SELECT e.project, e.id, e.piece, e.date, e.terms || e.links AS held FROM memlore.entries e
        WHERE e.project = ANY (readable) AND (kinds = '{}' OR e.kind = ANY (kinds))
            AND coalesce(e.date, '') BETWEEN first_day AND last_day AND coalesce(e.until, '9') > held_on
    ), single AS MATERIALIZED (
        SELECT token, place, found.* FROM unnest(tokens) WITH ORDINALITY asked (token, place),
            LATERAL (SELECT project, id, piece FROM visible WHERE held @> ARRAY[token] LIMIT enough) found
    ), weights AS MATERIALIZED (
        SELECT token, place, count(*) >= enough AS is_common, ln(1 + 4 * enough / count(*)::float8) AS weight
        FROM single GROUP BY token, place
    ), groups AS (
        SELECT array_agg(token) AS together FROM weights WHERE is_common HAVING count(*) > 2
        UNION ALL
        (SELECT ARRAY[token, lead(token) OVER (ORDER BY place)] FROM weights WHERE is_common LIMIT 8)
    ), shortlist AS (
        (SELECT project, id, piece FROM single JOIN weights USING (token)
            GROUP BY 1, 2, 3 ORDER BY sum(weight) DESC LIMIT greatest(most, enough))
        UNION
        SELECT found.* FROM groups,
            LATERAL (SELECT project, id, piece FROM visible WHERE held @> together LIMIT most) found
        WHERE together[2] IS NOT NULL
    )
    SELECT s.project, s.id, s.piece, (SELECT sum(weight) FROM weights WHERE token = ANY (e.held))
    FROM shortlist s, LATERAL (
        SELECT date, terms || links AS held FROM memlore.entries
        WHERE (project, id, piece) = (s.project, s.id, s.piece) OFFSET 0
    ) e
    ORDER BY 4 DESC, e.date DESC NULLS LAST, 1, 2, 3 LIMIT most;
END
$$;

-- A project's first writer names its model. An admin can name another, which clears the vectors.
CREATE FUNCTION memlore.set_model(name text, new_model text, new_everyday halfvec, is_change boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (name = ANY (memlore.allowed(CASE WHEN is_change THEN 'admin' ELSE 'writer' END::memlore.level))) IS NOT TRUE THEN
        RAISE insufficient_privilege;
    END IF;
    UPDATE memlore.projects SET model = new_model, everyday = new_everyday
    WHERE project = name AND (is_change OR everyday IS NULL);
    IF is_change THEN
        UPDATE memlore.entries SET embedding = NULL WHERE project = name AND embedding IS NOT NULL;
    END IF;
END
$$;

DO $$
DECLARE
    t regclass;
    name text;
BEGIN
    FOREACH t IN ARRAY '{memlore.projects, memlore.members, memlore.steps, memlore.entries}'::regclass[] LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', t);
        -- For the functions above. An owner could lift any policy anyway.
        EXECUTE format('CREATE POLICY owning ON %s TO CURRENT_USER USING (true)', t);
        -- The second form keeps a scan of an index within the member's projects.
        EXECUTE format($policy$
            CREATE POLICY reading ON %s FOR SELECT USING (
                (SELECT memlore.reach('reader'))[project] IS NOT NULL
                AND project = ANY ((SELECT memlore.allowed('reader'))::text[])
            )$policy$, t);
        -- The database's default privileges may have given out TRUNCATE or TRIGGER, which no policy limits.
        FOR name IN
            SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
            FROM pg_class, aclexplode(relacl) WHERE oid = t AND grantee <> relowner
        LOOP
            EXECUTE format('REVOKE ALL ON %s FROM %s', t, name);
        END LOOP;
        -- Statistics hold sample values, which the estimates of EXPLAIN would give away.
        FOR name IN SELECT attname FROM pg_attribute WHERE attrelid = t AND attnum > 0 LOOP
            EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', t, name);
        END LOOP;
    END LOOP;
END
$$;

GRANT USAGE ON SCHEMA memlore TO PUBLIC;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA memlore TO PUBLIC;

-- Writers take turns by locking the project's row, which needs the right to update it. No update passes.
GRANT SELECT, UPDATE (birth) ON memlore.projects TO PUBLIC;
CREATE POLICY locking ON memlore.projects FOR UPDATE
    USING ((SELECT memlore.reach('writer'))[project] IS NOT NULL) WITH CHECK (false);

GRANT SELECT, INSERT, UPDATE (level), DELETE ON memlore.members TO PUBLIC;
CREATE POLICY granting ON memlore.members FOR INSERT WITH CHECK ((SELECT memlore.reach('admin'))[project] IS NOT NULL);
CREATE POLICY changing ON memlore.members FOR UPDATE USING ((SELECT memlore.reach('admin'))[project] IS NOT NULL);
CREATE POLICY revoking ON memlore.members FOR DELETE USING ((SELECT memlore.reach('admin'))[project] IS NOT NULL);

-- Curated entries are the project's, as its files are, so any writer can remove one. A finding is its author's.
GRANT SELECT, INSERT, UPDATE (step, author) ON memlore.steps TO PUBLIC;
CREATE POLICY adding ON memlore.steps FOR INSERT
    WITH CHECK ((SELECT memlore.reach('writer'))[project] IS NOT NULL AND author = session_user);
CREATE POLICY stepping ON memlore.steps FOR UPDATE
    USING (
        (SELECT memlore.reach('writer'))[project] IS NOT NULL
        AND (NOT is_finding OR author = session_user OR (SELECT memlore.reach('admin'))[project] IS NOT NULL)
    )
    WITH CHECK (author = session_user);

-- Nobody can change what an entry says. It goes only once a step, which names who took it, says so.
GRANT SELECT, INSERT, UPDATE (path, line, embedding), DELETE ON memlore.entries TO PUBLIC;
CREATE POLICY adding ON memlore.entries FOR INSERT
    WITH CHECK (
        (SELECT memlore.reach('writer'))[project] IS NOT NULL AND author = session_user
        AND (
            SELECT step % 2 = 1 AND (NOT is_finding OR s.author = session_user) FROM memlore.steps s
            WHERE (s.project, s.id) = (entries.project, entries.id)
        )
    );
CREATE POLICY moving ON memlore.entries FOR UPDATE
    USING ((SELECT memlore.reach('writer'))[project] IS NOT NULL AND author = session_user);
CREATE POLICY removing ON memlore.entries FOR DELETE
    USING (
        (SELECT memlore.reach('writer'))[project] IS NOT NULL
        AND (SELECT step % 2 = 0 FROM memlore.steps s WHERE (s.project, s.id) = (entries.project, entries.id))
    );
