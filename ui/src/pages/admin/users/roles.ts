import type { Role } from '../../../lib/api';
import { t } from '../../../lib/i18n';
import { store } from '../../../sync';

/** The roles that an account can be given, as a Select takes them. */
export function roleOptions(): { value: Role; label: string; hint: string }[] {
  const adminHint =
    store.adminsReadChats === false
      ? t('Manages models and members.')
      : t('Reads every chat, and manages models and members.');
  return [
    { value: 'member', label: t('Member'), hint: t('Sees only their own chats.') },
    { value: 'admin', label: t('Admin'), hint: adminHint },
    { value: 'owner', label: t('Owner'), hint: t('An admin who also manages admins and owners.') },
  ];
}

/** Members get none, being the many. */
export function roleBadge(role: Role): string | undefined {
  return { owner: t('Owner'), admin: t('Admin'), member: undefined }[role];
}
