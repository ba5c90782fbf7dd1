import type { Agent, BaseRecord } from '../../../lib/api';

/** A tool as its server describes it. */
export interface ToolDefinition {
  name: string;
  title?: string;
  description: string;
  inputSchema: object;
  /** The server's own marks, which are only a proposal. */
  annotations?: { readOnlyHint?: boolean };
  /** Changes whenever the definition does. */
  fingerprint: string;
}

export interface ToolServer extends BaseRecord {
  slug: string;
  name: string;
  /** Empty for a local program. */
  url: string;
  headerNames: string[] | null;
  auth: 'none' | 'oauth';
  clientId: string;
  approval: 'writes' | 'always' | 'never';
  readOnly: string[] | null;
  tools: ToolDefinition[] | null;
  error: string;
  fromFile: boolean;
}

/** A server at which each user signs in, as that user sees it. */
export interface ToolAccount {
  server: string;
  name: string;
  connected: boolean;
}

export type AgentWithTools = Agent & { tools: string[] | null; maxSteps: number };
