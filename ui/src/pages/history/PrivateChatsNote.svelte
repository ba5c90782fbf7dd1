<!-- @component Says why members' chats are missing from an admin's page, where they are. -->
<script lang="ts">
  import { t } from '../../lib/i18n';
  import { store } from '../../sync';
</script>

{#if store.adminsReadChats === false}
  <p>
    {t(
      'Members’ chats are private on this server. This page covers your own, and those of visitors and of people without an account.',
    )}
  </p>
{/if}

<style>
  p {
    padding: 0.6rem 0.8rem;
    border-radius: var(--radius);
    background: var(--bg-sunken);
    font-size: var(--text-sm);
  }
</style>
