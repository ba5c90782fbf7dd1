-- A small team's webui.db: the tables and columns that all versions share. The files beside this add the rest.

CREATE TABLE user (id VARCHAR PRIMARY KEY, name VARCHAR, email VARCHAR, role VARCHAR, created_at BIGINT, settings JSON);
INSERT INTO user VALUES
  ('u-root', 'Root', 'root@example.com', 'admin', 1, 'null'),
  ('u-ann', 'Ann', 'ann@example.com', 'user', 2, '{"ui": {"system": "Be brief."}}'),
  ('u-bo', 'Bo', 'bo@example.com', 'user', 3, NULL),
  ('u-pat', 'Pat', 'pat@example.com', 'pending', 4, NULL),
  ('u-dee', 'Dee', 'dee@example.com', 'user', 5, NULL);

-- The hash is of "öld password", by the bcrypt package that Open WebUI uses.
CREATE TABLE auth (id VARCHAR PRIMARY KEY, email VARCHAR, password TEXT, active BOOLEAN);
INSERT INTO auth SELECT id, email, '$2b$04$Q6gmwrsAUIt4Fd4F.pM/MOpRhANSBzbTRwILYaXCuobk5TiZh8RFa', 1 FROM user;
UPDATE auth SET active = 0, password = '$argon2id$v=19$m=65536,t=3,p=4$c2FsdA$aGFzaA' WHERE id = 'u-dee';

CREATE TABLE "group" (id TEXT PRIMARY KEY, name TEXT, permissions JSON);
INSERT INTO "group" VALUES ('g-legal', 'Legal', NULL), ('g-contracts', 'Contracts', NULL);

CREATE TABLE model (
  id TEXT PRIMARY KEY, user_id TEXT, base_model_id TEXT, name TEXT, params TEXT, meta TEXT, is_active BOOLEAN
);
INSERT INTO model VALUES
  ('lawyer', 'u-root', 'stand-in', 'Lawyer',
    '{"system": "You advise {{USER_NAME}}.", "temperature": 0.25, "mirostat": 1}',
    '{"knowledge": [{"id": "k-handbook", "type": "collection"}], "toolIds": ["weather"]}', 1),
  ('stand-in', 'u-root', NULL, 'Plain', '{}', '{"knowledge": null}', 1),
  ('poet', 'u-root', 'stand-in', 'Poet', '{"system": "Rhyme."}', '{"knowledge": [{"id": "k-pay"}]}', 1),
  ('secret', 'u-root', 'stand-in', 'Secret', '{}', '{}', 1),
  ('diary', 'u-ann', 'stand-in', 'Diary', '{"system": "Listen."}', '{}', 1),
  ('retired', 'u-root', 'stand-in', 'Retired', '{}', '{}', 0);

CREATE TABLE prompt (command VARCHAR PRIMARY KEY, user_id VARCHAR, title TEXT, content TEXT);
INSERT INTO prompt VALUES
  ('/review', 'u-root', 'Review', 'Review {{text | textarea:required}} as of {{CURRENT_DATE}}'),
  ('/mine', 'u-ann', 'Mine', 'For Ann alone'),
  ('/haiku', 'u-bo', 'Haiku', 'A haiku, please');

CREATE TABLE knowledge (id TEXT PRIMARY KEY, user_id TEXT, name TEXT, data JSON);
INSERT INTO knowledge VALUES ('k-handbook', 'u-root', 'Handbook', NULL), ('k-pay', 'u-root', 'Pay', NULL);

CREATE TABLE file (id VARCHAR PRIMARY KEY, user_id VARCHAR, filename TEXT, path TEXT, data JSON);
INSERT INTO file VALUES
  ('f-lease', 'u-ann', 'lease.md', '/app/backend/data/uploads/f-lease_lease.md', '{}'),
  ('f-door', 'u-ann', 'door.png', 'C:\open-webui\data\uploads\f-door_door.png', '{}'),
  ('f-handbook', 'u-root', 'handbook.txt', 's3://bucket/f-handbook_handbook.txt', '{}'),
  ('f-pay', 'u-root', 'pay.pdf', '/app/backend/data/uploads/f-pay_pay.pdf', '{"content": "Root earns most."}');

CREATE TABLE folder (id TEXT, parent_id TEXT, user_id TEXT, name TEXT, PRIMARY KEY (id, user_id));
INSERT INTO folder VALUES ('d-home', NULL, 'u-ann', 'Home'), ('d-flat', 'd-home', 'u-ann', 'Flat');

CREATE TABLE chat (
  id VARCHAR PRIMARY KEY, user_id VARCHAR, title TEXT, chat JSON,
  created_at BIGINT, archived BOOLEAN, pinned BOOLEAN, meta JSON, folder_id TEXT
);
INSERT INTO chat VALUES
  ('c-lease', 'u-ann', 'Lease', '{"history": {"currentId": "a", "messages": {
    "q": {"role": "user", "content": "Is this fair?", "files": [
      {"type": "file", "id": "f-lease", "name": "lease.md"},
      {"type": "image", "url": "/api/v1/files/f-door/content"}]},
    "a": {"role": "assistant", "parentId": "q", "content": "It is fair.", "model": "lawyer"}}}}',
    1700000000, 0, 0, '{}', 'd-flat'),
  -- Bo has written the id of Ann's file into his chat.
  ('c-cats', 'u-bo', 'Cats', '{"history": {"currentId": "a", "messages": {
    "q": {"role": "user", "content": "A poem", "files": [{"type": "file", "id": "f-lease", "name": "hers.md"}]},
    "a": {"role": "assistant", "parentId": "q", "content": "猫", "model": "poet"}}}}',
    1700000000, 0, 1, '{}', NULL),
  ('c-broken', 'u-bo', 'Broken', '{"history": {"messages": {', 1700000000, 0, 0, '{}', NULL),
  ('c-orphan', 'u-gone', 'Orphan', '{}', 1700000000, 0, 0, '{}', NULL);

CREATE TABLE memory (id VARCHAR PRIMARY KEY, user_id VARCHAR, content TEXT);
INSERT INTO memory VALUES ('m-1', 'u-ann', 'Ann likes tea'), ('m-2', 'u-bo', 'Bo likes cats');
CREATE TABLE tool (id VARCHAR PRIMARY KEY, content TEXT);
INSERT INTO tool VALUES ('weather', 'class Tools: pass');
