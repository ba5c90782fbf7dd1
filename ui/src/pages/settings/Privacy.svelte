<!-- @component Tells a person who can read their chats, and how long those are kept. -->
<script lang="ts">
  import { formatNumber, t } from '../../lib/i18n';
  import { store } from '../../sync';
  import Section from './Section.svelte';

  const units = [
    ['day', 86_400],
    ['hour', 3600],
    ['minute', 60],
  ] as const;

  /** In the largest unit that is exact. */
  function duration(seconds: number): string {
    const [unit, size] = units.find(([, size]) => seconds % size === 0) ?? ['second', 1];
    return formatNumber(seconds / size, { style: 'unit', unit, unitDisplay: 'long' });
  }
</script>

{#if store.adminsReadChats !== undefined}
  <Section title={t('Privacy')}>
    <div class="card stack">
      {#if store.adminsReadChats}
        <p>
          <strong>{t('Admins can read your chats.')}</strong>
          {t('They can also search them, and export them with your documents. An audit log records who did.')}
        </p>
      {:else}
        <p>
          <strong>{t('Admins cannot read your chats.')}</strong>
          {t('They see how much you use, and they choose the models and tools that get what you send.')}
        </p>
      {/if}
      <p>{t('Whoever runs this server can read everything that it stores.')}</p>
      <p>
        {store.retentionSeconds
          ? t('Any chat, even a pinned one, is deleted once it has been unused for {time}.', {
              time: duration(store.retentionSeconds),
            })
          : t('Chats are kept until you delete them. Only quick chats expire.')}
      </p>
    </div>
  </Section>
{/if}

<style>
  .card {
    gap: 0.5rem;
  }
</style>
