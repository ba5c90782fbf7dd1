import type { Prompt } from '../../lib/api';

/** What has been typed of a command, if that is all that the message box holds. */
export function typedCommand(text: string): string | undefined {
  return /^\/([\p{L}\p{M}\p{N}_-]*)$/u.exec(text)?.[1]?.toLowerCase();
}

/** The prompts that fit what was typed, best first. Of two with one command, the user's own comes first. */
export function matching<T extends Pick<Prompt, 'command' | 'title' | 'owner'>>(
  prompts: T[],
  typed: string,
  user: string,
): T[] {
  const rank = ({ command, title }: T) =>
    [
      command === typed,
      command.startsWith(typed),
      `${command} ${title}`.toLowerCase().includes(typed),
    ].indexOf(true);
  return prompts
    .filter((prompt) => rank(prompt) >= 0)
    .sort(
      (a, b) =>
        rank(a) - rank(b) ||
        a.command.localeCompare(b.command) ||
        Number(b.owner === user) - Number(a.owner === user),
    );
}
