<script lang="ts">
  import CopyButton from '../../../chat/CopyButton.svelte';
  import { t } from '../../../lib/i18n';
  import Sentence from '../../../lib/i18n/Sentence.svelte';
  import type { Messenger } from '../../../lib/messengers';
  import manifest from './slackManifest.json';

  let { service }: { service: Messenger } = $props();

  const createApp = `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
  const manifestText = JSON.stringify(manifest, null, 2);
</script>

<ol>
  {#if service === 'telegram'}
    <li>
      <Sentence text={t('Send <code>/newbot</code> to <link>BotFather</link>, and choose a name.')}>
        {#snippet link(words: string)}<a href="https://t.me/BotFather" target="_blank">{words}</a>{/snippet}
      </Sentence>
    </li>
    <li>
      <Sentence
        text={t(
          'To use the bot in groups, send <code>/setprivacy</code> and choose Disable, so that it sees mentions.',
        )}
      />
    </li>
    <li>{t('Paste the token below. A bot can serve one program only, so use it nowhere else.')}</li>
  {:else}
    <li>
      <Sentence
        text={t('<link>Create a Slack app</link> from Chatkeep’s manifest, which the link fills in.')}
      >
        {#snippet link(words: string)}<a href={createApp} target="_blank">{words}</a>{/snippet}
      </Sentence>
      <details>
        <summary class="muted">{t('Show the manifest')}</summary>
        <div class="row">
          <textarea
            class="input"
            aria-label={t('Manifest')}
            rows="8"
            spellcheck="false"
            readonly
            value={manifestText}></textarea>
          <CopyButton text={manifestText} />
        </div>
      </details>
    </li>
    <li>
      <Sentence
        text={t(
          'Under <strong>OAuth & Permissions</strong>, install the app and copy its bot token (<code>xoxb-…</code>).',
        )}
      />
    </li>
    <li>
      <Sentence
        text={t(
          'Under <strong>Basic Information</strong>, generate an app-level token (<code>xapp-…</code>) with the scope <code>connections:write</code>.',
        )}
      />
    </li>
  {/if}
</ol>

<style>
  ol {
    display: grid;
    gap: 0.5rem;
    margin: 0;
    padding-inline-start: 1.25rem;
    font-size: var(--text-sm);
  }

  li :global(strong) {
    font-weight: 500;
  }

  li :global(code),
  textarea {
    font-family: var(--font-mono);
    font-size: 0.8125rem;
  }

  summary {
    width: fit-content;
    padding-block: 0.15rem;
    cursor: pointer;
  }

  .row {
    align-items: start;
  }
</style>
