<script lang="ts">
  import Link from '@lucide/svelte/icons/link';
  import { untrack } from 'svelte';
  import Alert from '../../../components/Alert.svelte';
  import Button from '../../../components/Button.svelte';
  import Dialog from '../../../components/Dialog.svelte';
  import { auth, type DateString, type Session } from '../../../lib/api';
  import { formatDate } from '../../../lib/time';
  import Address from './Address.svelte';
  import Entry from './Entry.svelte';
  import { Secrets } from './secrets.svelte';
  import { counted } from './words';

  interface Share {
    id: string;
    url: string;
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

  const links = new Secrets<Share>(
    `/api/chat/sessions/${untrack(() => session.id)}/shares`,
    '/api/chat/shares',
  );
  const mayShare = $derived(!session.owner || session.owner === auth.user?.id);
</script>

<Dialog title="Share chat" {onclose}>
  {#if mayShare}
    <p class="muted">
      Anyone with a link can read the chat’s current branch as it is now, with its files, without signing in.
      Later messages, reasoning and ratings stay private.
    </p>
    <div>
      <Button variant="primary" icon={Link} busy={links.request.busy} onclick={() => links.create({ head })}>
        Create link
      </Button>
    </div>
  {:else}
    <p class="muted">
      Only its owner can share this chat.
      {#if links.items}{links.items.length ? 'You can revoke their links.' : 'They have made no link.'}{/if}
    </p>
  {/if}
  <Alert message={links.request.failure} />
  {#if links.items?.length}
    <div>
      {#each links.items as link (link.id)}
        <Entry title={formatDate(link.created)} detail={counted(link.messages, 'message')}>
          <Button small busy={links.request.busy} onclick={() => links.revoke(link)}>Revoke</Button>
          {#snippet below()}
            {#if link.url}<Address label="Link" url={link.url} />{/if}
          {/snippet}
        </Entry>
      {/each}
    </div>
  {/if}
</Dialog>
