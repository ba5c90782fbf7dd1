<script lang="ts">
  import { auth, type BudgetStatus } from '../../lib/api';
  import { t } from '../../lib/i18n';
  import { useQuery } from '../../sync/query.svelte';
  import Section from '../settings/Section.svelte';
  import BudgetUse from './BudgetUse.svelte';
  import Report from './Report.svelte';
  import { describeLimit } from './usage';

  const budgets = useQuery<{ items: BudgetStatus[] }>(
    () => '/api/chat/budgets',
    () => 'mine',
  );
</script>

{#if budgets.data?.items.length}
  <Section title={t('Your budgets')} lead={t('Once one is used up, you cannot send until it resets.')}>
    <ul class="card stack">
      {#each budgets.data.items as status (status.id)}
        <li>
          <p class="row">
            {describeLimit(status)}
            {#if status.pooled}<span class="badge">{t('Shared|budget')}</span>{/if}
          </p>
          <BudgetUse {status} />
        </li>
      {/each}
    </ul>
  </Section>
{/if}

<Section title={t('Your usage')} lead={t('Your replies and their titles, from the app, your keys and bots.')}>
  {#if auth.user}<Report user={auth.user.id} />{/if}
</Section>

<style>
  ul {
    margin: 0;
    list-style: none;
  }
</style>
