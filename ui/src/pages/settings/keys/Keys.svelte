<!-- @component The user's API keys. -->
<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import { confirm } from '../../../components/confirm.svelte';
  import { toastError } from '../../../components/toast.svelte';
  import { pb, statusOf } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { now } from '../../../lib/time';
  import { sync } from '../../../sync';
  import { useQuery } from '../../../sync/query.svelte';
  import RecordList, { type Row } from '../RecordList.svelte';
  import Section from '../Section.svelte';
  import IssuedKeyDialog from './IssuedKeyDialog.svelte';
  import KeyDialog from './KeyDialog.svelte';
  import { describeKey, hasExpired, keysPath, type IssuedKey, type Key } from './keys';

  const list = useQuery<{ items: Key[] }>(
    () => keysPath,
    () => 'mine',
  );
  const keys = $derived({ items: list.data?.items, failure: list.error, reload: list.reload });

  let adding = $state(false);
  let issued = $state.raw<IssuedKey>();

  async function revoke({ id, name, visitors }: Key) {
    const message = visitors
      ? t('It and its visitors’ logins stop working at once. Its chats stay.')
      : t('It stops working at once. Its chats stay.');
    if (
      !(await confirm({ title: t('Revoke {name}?', { name }), message, action: t('Revoke'), danger: true }))
    )
      return;
    try {
      await pb.send(`${keysPath}/${id}`, { method: 'DELETE' });
    } catch (error) {
      if (statusOf(error) !== 404) toastError(error);
    }
    await list.reload();
  }

  function describe(key: Key): Row {
    const badge = hasExpired(key, now()) ? t('Expired') : key.visitors ? t('Visitors') : '';
    return {
      title: key.name,
      badge,
      detail: describeKey(key, sync.store.agents, now()),
      whole: true,
      action: { label: t('Revoke'), run: () => revoke(key) },
    };
  }

  // A request that got no answer may have made a key all the same.
  function closeForm() {
    adding = false;
    list.reload();
  }
</script>

<Section title={t('API keys')} lead={t('A key lets a program chat in your name, also through OpenAI’s API.')}>
  {#snippet action()}<Button icon={Plus} onclick={() => (adding = true)}>{t('Create key')}</Button>{/snippet}
  <RecordList records={keys} {describe} empty={t('No keys yet.')} />
</Section>

{#if adding}
  <KeyDialog oncreate={(key) => (issued = key)} onclose={closeForm} />
{:else if issued}
  <IssuedKeyDialog {issued} onclose={() => (issued = undefined)} />
{/if}
