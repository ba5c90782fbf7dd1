import type { Component } from 'svelte';
import { t } from '../../lib/i18n';
import EmbeddingSettings from '../library/EmbeddingSettings.svelte';
import Account from './Account.svelte';
import Import from './import/Import.svelte';
import Bots from './bots/Bots.svelte';
import Models from './models/Models.svelte';
import OutsideAgents from './outside/OutsideAgents.svelte';
import Tools from './tools/Tools.svelte';
import Users from './Users.svelte';
import Webhooks from './webhooks/Webhooks.svelte';
import Workspaces from './Workspaces.svelte';

interface Section {
  /** The page is at `/settings/<name>`. */
  name: string;
  label: () => string;
  admin?: boolean;
  Content: Component;
}

/** The settings' tabs, in order. `/settings` leads to the first. */
export const sections: Section[] = [
  { name: 'account', label: () => t('Account'), Content: Account },
  { name: 'workspaces', label: () => t('Workspaces'), Content: Workspaces },
  { name: 'import', label: () => t('Import'), Content: Import },
  { name: 'models', label: () => t('Models'), admin: true, Content: Models },
  { name: 'tools', label: () => t('Tools'), admin: true, Content: Tools },
  { name: 'documents', label: () => t('Documents'), admin: true, Content: EmbeddingSettings },
  { name: 'users', label: () => t('Users'), admin: true, Content: Users },
  { name: 'bots', label: () => t('Bots'), admin: true, Content: Bots },
  { name: 'outside', label: () => t('Outside agents'), admin: true, Content: OutsideAgents },
  { name: 'webhooks', label: () => t('Webhooks'), admin: true, Content: Webhooks },
];
