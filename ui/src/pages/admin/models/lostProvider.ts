import type { Agent } from '../../../lib/api';

/** An agent that only reports history has neither a provider nor a model. */
export const lostProvider = (agent: Partial<Pick<Agent, 'provider' | 'model' | 'guide'>>) =>
  !agent.provider && !!agent.model && !agent.guide;
