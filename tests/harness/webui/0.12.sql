-- In 0.12, lists have tables of their own, groups nest, and the database has a write-ahead log.

ALTER TABLE "group" ADD parent_group_id TEXT;
UPDATE "group" SET parent_group_id = 'g-legal' WHERE id = 'g-contracts';
CREATE TABLE group_member (group_id TEXT, user_id TEXT);
INSERT INTO group_member VALUES ('g-contracts', 'u-ann');

ALTER TABLE prompt RENAME title TO name;
ALTER TABLE prompt ADD id TEXT;
UPDATE prompt SET command = substr(command, 2), id = 'p-' || substr(command, 2);

CREATE TABLE knowledge_file (knowledge_id TEXT, file_id TEXT);
INSERT INTO knowledge_file VALUES ('k-handbook', 'f-handbook'), ('k-pay', 'f-pay');

CREATE TABLE access_grant (
  resource_type TEXT, resource_id TEXT, principal_type TEXT, principal_id TEXT, permission TEXT
);
INSERT INTO access_grant VALUES
  ('model', 'stand-in', 'user', '*', 'read'),
  ('model', 'lawyer', 'group', 'g-legal', 'read'),
  ('model', 'poet', 'user', 'u-bo', 'read'),
  ('model', 'secret', 'user', 'u-bo', 'write'),
  ('prompt', 'p-review', 'group', 'g-legal', 'read'),
  ('prompt', 'p-haiku', 'user', '*', 'read'),
  ('knowledge', 'k-handbook', 'group', 'g-legal', 'read');

CREATE TABLE config ("key" TEXT PRIMARY KEY, value JSON);
INSERT INTO config VALUES
  ('openai.enable', 'true'), ('openai.api_base_urls', '["MODEL_URL"]'), ('openai.api_keys', '["key-of-open-webui"]'),
  ('ollama.enable', 'false'), ('ollama.base_urls', '["http://localhost:11434"]');

CREATE TABLE shared_chat (id TEXT PRIMARY KEY, chat_id TEXT);
INSERT INTO shared_chat VALUES ('s-1', 'c-lease');

PRAGMA journal_mode = WAL;
