import type { Provider } from '../../../lib/api';

export type Preset = Pick<Provider, 'preset' | 'name' | 'api' | 'url' | 'continue'>;

const preset = (preset: Provider['preset'], name: string, url: string, rest?: Partial<Preset>): Preset => ({
  preset,
  name,
  url,
  api: 'openai',
  continue: 'instruct',
  ...rest,
});

export const firstPreset = preset('ollama', 'Ollama', 'http://localhost:11434/v1', { continue: 'auto' });

/** Prefill is chosen only where it works with every model. */
export const presets = [
  firstPreset,
  preset('llamacpp', 'llama.cpp', 'http://localhost:8080/v1', { continue: 'prefill' }),
  preset('lmstudio', 'LM Studio', 'http://localhost:1234/v1'),
  preset('vllm', 'vLLM', 'http://localhost:8000/v1', { continue: 'prefill' }),
  preset('openai', 'OpenAI', 'https://api.openai.com/v1', { api: 'responses' }),
  preset('azure', 'Azure OpenAI', ''),
  preset('anthropic', 'Anthropic', 'https://api.anthropic.com/v1', { api: 'anthropic' }),
  preset('openrouter', 'OpenRouter', 'https://openrouter.ai/api/v1'),
  preset('gemini', 'Gemini', 'https://generativelanguage.googleapis.com/v1beta/openai'),
  preset('deepseek', 'DeepSeek', 'https://api.deepseek.com/v1'),
  preset('mistral', 'Mistral', 'https://api.mistral.ai/v1'),
  preset('groq', 'Groq', 'https://api.groq.com/openai/v1'),
  preset('', 'Other', '', { continue: 'auto' }),
];

/** These servers are asked for their context size at every reply. A saved one would go stale. */
export const isAskedForSize = (preset: Provider['preset']) =>
  ['ollama', 'llamacpp', 'lmstudio', 'vllm'].includes(preset);
