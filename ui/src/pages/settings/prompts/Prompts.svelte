<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import Button from '../../../components/Button.svelte';
  import { auth, type Prompt } from '../../../lib/api';
  import { t } from '../../../lib/i18n';
  import { sync } from '../../../sync';
  import RecordList, { type Row } from '../RecordList.svelte';
  import { Records } from '../records.svelte';
  import Section from '../Section.svelte';
  import PromptDialog from './PromptDialog.svelte';

  const prompts = new Records<Prompt>('prompts');
  const isOwn = ({ owner }: Prompt) => owner === auth.user?.id;

  let editing = $state.raw<Partial<Prompt>>();

  $effect(() => {
    if (prompts.items) sync.cache.savePrompts(prompts.items);
  });

  function describe(prompt: Prompt): Row {
    const { command, title, content } = prompt;
    const row = { title: `/${command}`, detail: title || content.slice(0, 200) };
    if (!isOwn(prompt))
      return {
        ...row,
        action: { label: t('Make a copy'), run: () => (editing = { command, title, content }) },
      };

    const isShared = auth.isAdmin && (prompt.everyone || prompt.groups.length > 0);
    const consequence = isShared
      ? t('Everyone you share it with loses it too.')
      : t('Messages that were written with it stay.');
    return {
      ...row,
      badge: isShared ? t('Shared') : undefined,
      edit: () => (editing = prompt),
      more: [
        { label: t('Delete'), danger: true, run: () => prompts.delete(prompt.id, row.title, consequence) },
      ],
    };
  }
</script>

<Section title={t('Prompts')} lead={t('Texts that you use often. Type / in the message box to pick one.')}>
  {#snippet action()}<Button icon={Plus} onclick={() => (editing = {})}>{t('Add prompt')}</Button>{/snippet}
  <RecordList records={prompts} only={isOwn} {describe} empty={t('You have no saved prompts yet.')} />
</Section>

{#if prompts.items && !prompts.items.every(isOwn)}
  <Section title={t('Shared with you')} lead={t('Admins keep these. Copy one to change it for yourself.')}>
    <RecordList records={prompts} only={(prompt) => !isOwn(prompt)} {describe} />
  </Section>
{/if}

{#if editing}<PromptDialog {prompts} prompt={editing} onclose={() => (editing = undefined)} />{/if}
