import { MediaQuery } from 'svelte/reactivity';

const key = 'chatkeep.sidebar';
const narrow = new MediaQuery('max-width: 52rem');

/** The sidebar is a column that can be folded away on a wide screen, and a drawer on a narrow one. */
class Layout {
  drawerOpen = $state(false);
  quickChatsOpen = $state(false);
  /** The tab in front, while the quick chats are open. */
  quickChat = $state<string>();
  /** The chat that was open last, to which the admin's pages lead back. */
  chatPath = $state('/');
  allFoldersShown = $state(false);
  searchOpen = $state(false);
  helpOpen = $state(false);
  #folded = $state(localStorage.getItem(key) === 'folded');

  get narrow() {
    return narrow.current;
  }

  get sidebarShown() {
    return this.narrow ? this.drawerOpen : !this.#folded;
  }

  toggleSidebar() {
    if (this.narrow) {
      this.drawerOpen = !this.drawerOpen;
    } else {
      this.#folded = !this.#folded;
      localStorage.setItem(key, this.#folded ? 'folded' : 'shown');
    }
  }
}

export const layout = new Layout();
