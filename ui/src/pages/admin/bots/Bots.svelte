<script lang="ts">
  import Alert from '../../../components/Alert.svelte';
  import { messengers, type Messenger } from '../../../lib/messengers';
  import { Records } from '../../settings/records.svelte';
  import { BotWatch, type Bot } from './watch.svelte';
  import BotSection from './BotSection.svelte';

  const bots = new Records<Bot>('bots');
  const watch = new BotWatch(() => !!bots.items?.length);
</script>

<Alert message={bots.failure || watch.failure} />
{#if bots.items}
  {#each Object.keys(messengers) as Messenger[] as service (service)}
    <BotSection {service} {bots} {watch} />
  {/each}
{/if}
