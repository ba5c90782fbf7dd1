<script lang="ts">
  import Button from '../components/Button.svelte';
  import Logo from '../components/Logo.svelte';
  import { auth } from '../lib/api';
  import { withBase } from '../lib/base';
  import { t } from '../lib/i18n';
  import { store } from '../sync';

  let { guide, ask }: { guide: boolean; ask: (text: string) => void } = $props();

  // The guide searches the English manual, so it is asked in English.
  const questions = $derived([
    { label: t('How do I connect a model?'), english: 'How do I connect a model?' },
    { label: t('What survives a crash?'), english: 'What survives a crash?' },
    { label: t('What are quick chats?'), english: 'What are quick chats?' },
  ]);
  const name = $derived(auth.user?.name.trim().split(' ')[0]);
</script>

<div class="welcome">
  <Logo size={44} />
  <h2>{name ? t('What’s on your mind, {name}?', { name }) : t('What’s on your mind?')}</h2>
  {#if !auth.isAdmin && store.adminsReadChats !== undefined}
    <a class="muted" href={withBase('/settings/account')}>
      {store.adminsReadChats ? t('Admins can read your chats.') : t('Admins cannot read your chats.')}
    </a>
  {/if}
  {#if guide}
    <p class="muted">{t('No model is connected yet, so the built-in guide answers from the manual.')}</p>
    {#if auth.isAdmin}<Button href="/admin/models" variant="primary">{t('Connect a model')}</Button>{/if}
    <div class="row">
      {#each questions as { label, english } (english)}
        <Button small onclick={() => ask(english)}>{label}</Button>
      {/each}
    </div>
  {/if}
</div>

<style>
  .welcome {
    display: grid;
    justify-items: center;
    gap: 0.9rem;
    margin: auto;
    padding: 1rem 1.25rem 1.75rem;
    text-align: center;
  }

  h2 {
    font-size: clamp(1.35rem, 4vw, 1.85rem);
    font-weight: 550;
    letter-spacing: -0.025em;
  }

  .row {
    flex-wrap: wrap;
    justify-content: center;
  }
</style>
