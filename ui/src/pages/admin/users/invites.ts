import type { DateString, Role } from '../../../lib/api';

export const invitesPath = '/api/chat/invites';

export interface Invite {
  id: string;
  /** Empty if whoever has the link chooses it. */
  email: string;
  role: Role;
  groups: string[];
  /** A user's id, or empty for a superuser. */
  inviter: string;
  expiresAt: DateString;
}

export type IssuedInvite = Invite & { url: string };

export interface NamedGroup {
  id: string;
  name: string;
}
