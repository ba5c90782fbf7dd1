<!-- @component What the sidebar lists on an admin's page, in place of the chats. -->
<script lang="ts">
  import SidebarHeading from '../../shell/SidebarHeading.svelte';
  import SidebarLink from '../../shell/SidebarLink.svelte';
  import { groups, pathOf, sections } from './sections';
</script>

{#each Object.entries(groups) as [group, heading] (group)}
  <SidebarHeading text={heading()} />
  {#each sections.filter((section) => section.group === group) as section (section.name)}
    <SidebarLink href={pathOf(section)} icon={section.icon} label={section.label()} />
  {/each}
{/each}
