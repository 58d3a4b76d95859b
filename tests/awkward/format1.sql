-- A ledger in format 1, of a harvest that was stopped after two of its three pages.
-- Every later release must resume it, so never edit this file. The test fills in the bodies.
PRAGMA user_version = 1;
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE pages (
    key TEXT PRIMARY KEY, url TEXT NOT NULL, status INTEGER NOT NULL, content_type TEXT NOT NULL,
    sets_cookie INTEGER NOT NULL, fetched_at TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE answers (
    query TEXT NOT NULL, page INTEGER NOT NULL, total INTEGER, precision TEXT,
    more INTEGER NOT NULL, overflow INTEGER NOT NULL, cap INTEGER, acceptance TEXT NOT NULL,
    ids TEXT NOT NULL, new INTEGER NOT NULL, UNIQUE (query, page));
CREATE TABLE records (
    id TEXT NOT NULL UNIQUE, url TEXT, cells TEXT NOT NULL, query TEXT NOT NULL,
    fetched_at TEXT NOT NULL, page TEXT NOT NULL, feed_cells TEXT);
CREATE TABLE items (id TEXT NOT NULL UNIQUE, item TEXT NOT NULL);

INSERT INTO notes VALUES ('stage', '0'), ('reading', '["48fb05afde8be543","a0149c20ffa75c5c"]');
WITH fetched (key, query) AS (VALUES
    ('http://example.test/search', ''),
    ('dd77227884021b3e a5080aaf4b02e427 0', '?party=&court='),
    ('dd77227884021b3e 4a3c8eda3327d922 0', '?party=zqxjkvwq&court='),
    ('dd77227884021b3e 2ebe949369534b60 0', '?party=avilendun&court='),
    ('dd77227884021b3e a5080aaf4b02e427 1', '?party=&court=&page=2'))
INSERT INTO pages SELECT
    key, 'http://example.test/search' || query, 200, 'text/html; charset=utf-8', 0, now(), body(query)
FROM fetched;
INSERT INTO answers VALUES
    ('{}', 0, 7, 'stated', 1, 0, NULL, 'accepted',
     '["rb2b3f9a712676812","r4dfd085d5e6ef8d7","r60abeac928d08f5a"]', 3),
    ('{}', 1, 7, 'stated', 1, 0, NULL, 'accepted',
     '["r1a296a16cc64acc7","re3ec80ee96e200fa","rfe48ee13bac29cf8"]', 3);
WITH listed (id, number, party, court, town, filed) AS (VALUES
    ('rb2b3f9a712676812', 'CV-000001', 'Avilendun', 'north', 'Alby', '2021-07-07'),
    ('r4dfd085d5e6ef8d7', 'CV-000002', 'Brepantor', 'north', 'Brora', '2021-08-03'),
    ('r60abeac928d08f5a', 'CV-000003', 'Marmarsol', 'west', 'Exton', '2021-04-25'),
    ('r1a296a16cc64acc7', 'CV-000004', 'Dunbremar', 'west', 'Frome', '2021-01-26'),
    ('re3ec80ee96e200fa', 'CV-000005', 'Panmareli', 'south', 'Dover', '2021-03-15'),
    ('rfe48ee13bac29cf8', 'CV-000006', 'Brebrebre', 'west', 'Exton', '2021-02-22'))
INSERT INTO records SELECT
    id, 'http://example.test/case/' || number,
    json_object('Number', number, 'Party', party, 'Court', court, 'Town', town, 'Filed', filed),
    '', now(), 'dd77227884021b3e a5080aaf4b02e427 ' || (number > 'CV-000003'), NULL
FROM listed;
