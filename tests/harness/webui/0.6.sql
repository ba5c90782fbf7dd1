-- In 0.5 and 0.6, lists are JSON in a row's own columns, and a null access_control means everyone.

ALTER TABLE "group" ADD user_ids JSON;
UPDATE "group" SET user_ids = '["u-ann"]';

ALTER TABLE model ADD access_control JSON;
ALTER TABLE prompt ADD access_control JSON;
ALTER TABLE knowledge ADD access_control JSON;
UPDATE model SET access_control = '{"read": {"group_ids": ["g-legal"]}}' WHERE id = 'lawyer';
UPDATE model SET access_control = '{"read": {"group_ids": [], "user_ids": ["u-bo"]}}' WHERE id = 'poet';
UPDATE model SET access_control = '{}' WHERE id IN ('secret', 'diary');
UPDATE prompt SET access_control = '{"read": {"group_ids": ["g-legal"]}}' WHERE command = '/review';
UPDATE prompt SET access_control = '{}' WHERE command = '/mine';
UPDATE prompt SET access_control = 'null' WHERE command = '/haiku';
UPDATE knowledge SET data = '{"file_ids": ["f-handbook"]}', access_control = '{"read": {"group_ids": ["g-legal"]}}'
  WHERE id = 'k-handbook';
UPDATE knowledge SET data = '{"file_ids": ["f-pay"]}', access_control = '{}' WHERE id = 'k-pay';

CREATE TABLE config (id INTEGER PRIMARY KEY, data JSON);
INSERT INTO config VALUES
  (1, '{"openai": {"enable": true, "api_base_urls": ["MODEL_URL"], "api_keys": ["key-of-open-webui"]}}');

-- What a link shows is a copy of the chat.
INSERT INTO chat (id, user_id, title, chat) SELECT 's-1', 'shared-' || id, title, chat FROM chat WHERE id = 'c-lease';
