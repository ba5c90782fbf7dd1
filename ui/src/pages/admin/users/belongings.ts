import { plural } from '../../../lib/i18n';

const lines = {
  chats: (n: number) => plural(n, '{count} chat', '{count} chats'),
  files: (n: number) => plural(n, '{count} attached file', '{count} attached files'),
  documents: (n: number) => plural(n, '{count} document', '{count} documents'),
  workspaces: (n: number) => plural(n, '{count} workspace', '{count} workspaces'),
  folders: (n: number) => plural(n, '{count} folder', '{count} folders'),
  prompts: (n: number) => plural(n, '{count} prompt', '{count} prompts'),
  sharedPrompts: (n: number) =>
    plural(n, '{count} prompt that others use', '{count} prompts that others use'),
  agents: (n: number) => plural(n, '{count} agent of their own', '{count} agents of their own'),
  keys: (n: number) => plural(n, '{count} API key', '{count} API keys'),
  shares: (n: number) => plural(n, '{count} share link', '{count} share links'),
  feeds: (n: number) => plural(n, '{count} feed', '{count} feeds'),
  ratings: (n: number) => plural(n, '{count} rating', '{count} ratings'),
  botLinks: (n: number) => plural(n, '{count} linked messenger', '{count} linked messengers'),
  invites: (n: number) => plural(n, '{count} unused invite', '{count} unused invites'),
};

/** How much of each kind is deleted with a user. The shared prompts are among the prompts. */
export type Belongings = Record<keyof typeof lines, number>;

/** A line for each kind that they have any of. */
export function describeBelongings(belongings: Belongings): string[] {
  const counts = { ...belongings, prompts: belongings.prompts - belongings.sharedPrompts };
  const kinds = Object.keys(lines) as (keyof Belongings)[];
  return kinds.filter((kind) => counts[kind]).map((kind) => lines[kind](counts[kind]));
}
