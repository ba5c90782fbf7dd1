export const keys = {
  newChat: 'Mod+Shift+O',
  search: 'Mod+K',
  quickChat: 'Mod+J',
  sidebar: 'Mod+B',
  previousChat: 'Alt+ArrowUp',
  nextChat: 'Alt+ArrowDown',
  focusComposer: '/',
  editLast: 'ArrowUp',
  stop: 'Mod+.',
  undo: 'Mod+Z',
  help: 'Mod+/',
};
