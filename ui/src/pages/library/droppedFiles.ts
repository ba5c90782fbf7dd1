/** The files of a drop, with those in its folders. Hidden files there, such as .DS_Store, are passed over. */
export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  // The items can be read only until the event's handler first waits.
  const lists = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(lists)).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile)
    return [await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail))];

  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const lists: File[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return lists.flat();
    lists.push(...(await Promise.all(batch.filter(({ name }) => !name.startsWith('.')).map(filesIn))));
  }
}
