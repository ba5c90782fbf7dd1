<script lang="ts">
  import Link from '@lucide/svelte/icons/link';
  import { untrack } from 'svelte';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import Field from '../../../components/Field.svelte';
  import { auth, type DateString, type Session } from '../../../lib/api';
  import { plural, t } from '../../../lib/i18n';
  import { formatDate } from '../../../lib/time';
  import { useQuery } from '../../../sync/query.svelte';
  import Address from './Address.svelte';
  import Entry from './Entry.svelte';
  import { Secrets } from './secrets.svelte';
  import SharePreview, { type Preview } from './SharePreview.svelte';

  interface Share {
    id: string;
    url: string;
    title: string;
    messages: number;
    created: DateString;
  }

  interface Props {
    session: Session;
    /** The end of the branch in view. Without it, the chat's current branch. */
    head?: string;
    onclose: () => void;
  }

  let { session, head = '', onclose }: Props = $props();

  // What the dialog shows stays put while it is open, even if the chat moves on behind it.
  const { path, query } = untrack(() => ({
    path: `/api/chat/sessions/${session.id}/shares`,
    query: new URLSearchParams({ head }).toString(),
  }));
  const mayShare = $derived(!session.owner || session.owner === auth.user?.id);
  const links = new Secrets<Share>(path, '/api/chat/shares');
  const preview = useQuery<Preview>(() => (mayShare ? `${path}/preview?${query}` : undefined));
  let title = $derived(preview.data?.title ?? '');

  function create() {
    if (preview.data) void links.create({ head: preview.data.head, title: title.trim() });
  }
</script>

<Dialog title={t('Share chat')} {onclose} onsubmit={create}>
  {#if mayShare}
    <p class="muted">
      {t(
        'Anyone with the link can read these messages in full, with their files, without signing in. Other versions, later messages, reasoning and ratings stay private.',
      )}
    </p>
    {#if preview.data}
      <Field
        label={t('Public title')}
        bind:value={title}
        rows={2}
        placeholder={t('Untitled chat')}
        maxlength={1000}
      />
      <SharePreview preview={preview.data} />
    {/if}
    <div>
      <Button type="submit" variant="primary" icon={Link} busy={links.request.busy} disabled={!preview.data}>
        {t('Create link')}
      </Button>
    </div>
  {:else}
    <p class="muted">
      {t('Only its owner can share this chat.')}
      {#if links.items}{links.items.length
          ? t('You can revoke their links.')
          : t('They have made no link.')}{/if}
    </p>
  {/if}
  <Alert message={links.failure || preview.error} />
  {#if links.items?.length}
    <div>
      {#each links.items as link (link.id)}
        <Entry
          title={link.title || t('Untitled chat')}
          detail="{formatDate(link.created)} · {plural(link.messages, '{count} message', '{count} messages')}"
        >
          <Button small busy={links.request.busy} onclick={(press) => links.revoke(link, press)}>
            {t('Revoke')}
          </Button>
          {#snippet below()}
            {#if link.url}<Address label={t('Link|noun')} url={link.url} />{/if}
          {/snippet}
        </Entry>
      {/each}
    </div>
  {/if}
</Dialog>
