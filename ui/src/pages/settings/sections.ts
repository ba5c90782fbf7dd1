import type { Component } from 'svelte';
import { t } from '../../lib/i18n';
import OwnUsage from '../usage/OwnUsage.svelte';
import Account from './Account.svelte';
import OwnAgents from './agents/OwnAgents.svelte';
import Import from './import/Import.svelte';
import Prompts from './prompts/Prompts.svelte';
import Workspaces from './Workspaces.svelte';

interface Section {
  /** The page is at `/settings/<name>`. */
  name: string;
  label: () => string;
  Content: Component;
}

/** The tabs of a user's own settings, in order. `/settings` leads to the first. */
export const sections: Section[] = [
  { name: 'account', label: () => t('Account'), Content: Account },
  { name: 'workspaces', label: () => t('Workspaces'), Content: Workspaces },
  { name: 'prompts', label: () => t('Prompts'), Content: Prompts },
  { name: 'agents', label: () => t('My agents'), Content: OwnAgents },
  { name: 'usage', label: () => t('Usage'), Content: OwnUsage },
  { name: 'import', label: () => t('Import'), Content: Import },
];
