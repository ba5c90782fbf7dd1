import { read } from '../../sync/requests';

export async function setupRequired(): Promise<boolean> {
  return (await read<{ required: boolean }>('/api/chat/setup')).required;
}
