import type { Component } from 'svelte';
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
  label: string;
  admin?: boolean;
  Content: Component;
}

/** The settings' tabs, in order. `/settings` leads to the first. */
export const sections: Section[] = [
  { name: 'account', label: 'Account', Content: Account },
  { name: 'workspaces', label: 'Workspaces', Content: Workspaces },
  { name: 'import', label: 'Import', Content: Import },
  { name: 'models', label: 'Models', admin: true, Content: Models },
  { name: 'tools', label: 'Tools', admin: true, Content: Tools },
  { name: 'documents', label: 'Documents', admin: true, Content: EmbeddingSettings },
  { name: 'users', label: 'Users', admin: true, Content: Users },
  { name: 'bots', label: 'Bots', admin: true, Content: Bots },
  { name: 'outside', label: 'Outside agents', admin: true, Content: OutsideAgents },
  { name: 'webhooks', label: 'Webhooks', admin: true, Content: Webhooks },
];
