<!-- @component The ratings in a chat that the reader may see. Each leads to its message. -->
<script lang="ts">
  import ThumbsDown from '@lucide/svelte/icons/thumbs-down';
  import ThumbsUp from '@lucide/svelte/icons/thumbs-up';
  import Alert from '../../components/Alert.svelte';
  import { auth, type Feedback, type Page, type User } from '../../lib/api';
  import { withBase } from '../../lib/base';
  import { t } from '../../lib/i18n';
  import { router } from '../../lib/router.svelte';
  import { formatDate } from '../../lib/time';
  import type { Conversation } from '../../sync/conversation.svelte';
  import { useQuery } from '../../sync/query.svelte';
  import { channelName, withQuery, type Scope } from './chats';

  type Rating = Feedback & { expand?: { author?: User } };

  let { conversation, scope }: { conversation: Conversation; scope: Scope } = $props();

  const ratings = useQuery<Page<Rating>>(
    () =>
      withQuery('/api/collections/feedback/records', {
        filter: `session="${conversation.session?.id}"`,
        expand: 'author',
        sort: '-updated',
        perPage: '1000',
        skipTotal: 'true',
      }),
    () => scope,
  );

  // Ratings send no events, but the reader's own show in the transcript.
  const own = $derived(conversation.items.map(({ feedback }) => feedback?.updated).join(''));
  $effect(() => {
    void own;
    ratings.reload();
  });

  // A visitor is in no list of users.
  const someone = (id: string) => (id === conversation.session?.owner ? t('The chat’s user') : t('A user'));

  function authorOf({ author, source, expand }: Rating): string {
    if (author === auth.user?.id) return t('You');
    return (
      expand?.author?.name ||
      expand?.author?.email ||
      (author ? someone(author) : t('A {messenger} user', { messenger: channelName(source) }))
    );
  }
</script>

<Alert message={ratings.error} />
{#each ratings.data?.items ?? [] as rating (rating.id)}
  {const Icon = $derived(rating.rating > 0 ? ThumbsUp : ThumbsDown)}
  <a href={withBase(withQuery(router.path, { ...Object.fromEntries(router.query), m: rating.message }))}>
    <span class="row">
      <span
        class={['row', { bad: rating.rating < 0 }]}
        role="img"
        aria-label={rating.rating > 0 ? t('Good') : t('Bad')}
      >
        <Icon size={14} />
      </span>
      <strong class="truncate">{authorOf(rating)}</strong>
      <small>{formatDate(rating.updated)}</small>
    </span>
    {#if rating.comment}<p dir="auto">{rating.comment}</p>{/if}
  </a>
{:else}
  {#if ratings.data}<p class="muted">{t('None yet. Each reply has thumbs under it.')}</p>{/if}
{/each}

<style>
  a {
    margin: -0.2rem -0.5rem;
    padding: 0.35rem 0.5rem;
    border-radius: var(--radius);
    color: inherit;
    text-decoration: none;
  }

  a:hover {
    background: var(--bg-hover);
  }

  [role='img'] {
    color: var(--accent);
  }

  [role='img'].bad {
    color: var(--danger);
  }

  strong {
    flex: 1;
    font-weight: 500;
  }

  small {
    color: var(--text-muted);
    font-size: var(--text-xs);
  }

  a p {
    white-space: pre-wrap;
  }
</style>
