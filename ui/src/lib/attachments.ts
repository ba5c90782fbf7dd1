import { endingOf, kindOf } from './fileKinds';
import { t } from './i18n';

const MEGABYTE = 1024 * 1024;
const MAX_DOCUMENT_MEGABYTES = 100;
const MAX_PICTURE_BYTES = 10 * MEGABYTE;
// Decoding takes far more memory than the file, and a phone's tab does not survive much more than this.
const MAX_PHOTO_MEGABYTES = 50;
// Models shrink anything larger themselves, so more pixels only cost upload time.
const MAX_EDGE = 2048;
const JPEG_QUALITY = 0.85;
const SERVER_IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp', 'image/gif'];
const OLD_OFFICE_ENDINGS = ['doc', 'xls', 'ppt'];

/**
 * A file that has yet to be sent, held as bytes. A picked `File` is only a reference to the disk, which can no longer
 * be read once the file has changed, and in a private window WebKit refuses to put any `File` into IndexedDB.
 */
interface FileBytes {
  name: string;
  type: string;
  size: number;
  bytes: ArrayBuffer;
}

/** Drafts and unsent messages that release 1 stored hold a `File`. */
export type Attachment = FileBytes | File;

export function toFile(attachment: Attachment): File {
  if (attachment instanceof File) return attachment;
  return new File([attachment.bytes], attachment.name, { type: attachment.type });
}

/** Returns the file as it should be uploaded, or throws an error whose message is meant for the user. */
export async function prepareAttachment(file: File): Promise<Attachment> {
  if (file.size === 0) throw new Error(t('“{name}” is empty.', { name: file.name }));
  const isPicture = file.type.startsWith('image/') && file.type !== 'image/svg+xml';
  const prepared = await (isPicture ? preparePicture(file) : prepareDocument(file));
  const { name, type, size } = prepared;
  return { name, type, size, bytes: await readBytes(prepared, size) };
}

function readBytes(file: File, count: number): Promise<ArrayBuffer> {
  return file
    .slice(0, count)
    .arrayBuffer()
    .catch((cause: unknown) => {
      throw new Error(
        t('“{name}” could not be read. It may be a folder, or have been moved.', { name: file.name }),
        { cause },
      );
    });
}

async function prepareDocument(file: File): Promise<File> {
  const ending = endingOf(file.name);
  if (OLD_OFFICE_ENDINGS.includes(ending)) {
    throw new Error(
      t('“{name}” is in the old .{ending} format. Save it as .{ending}x, and attach that.', {
        name: file.name,
        ending,
      }),
    );
  }
  const kind = kindOf(file.name);
  const mustBeText = !kind || kind === 'text' || kind === 'table';
  // Browsers name types by extension (`.ts` is a video), so the bytes decide.
  if (mustBeText && !looksLikeText(new Uint8Array(await readBytes(file, 4096)))) {
    const message = t(
      '“{name}” cannot be attached: only images, text, PDF, DOCX, XLSX, PPTX, ODT, EPUB and RTF can.',
      { name: file.name },
    );
    throw new Error(message);
  }
  if (file.size > MAX_DOCUMENT_MEGABYTES * MEGABYTE) throw tooLarge(file, MAX_DOCUMENT_MEGABYTES);
  return file;
}

/** In any encoding: the server works out which. */
function looksLikeText(head: Uint8Array): boolean {
  const isUtf16 = head[0] === 0xff ? head[1] === 0xfe : head[0] === 0xfe && head[1] === 0xff;
  return isUtf16 || !head.includes(0);
}

async function preparePicture(file: File): Promise<File> {
  if (file.size > MAX_PHOTO_MEGABYTES * MEGABYTE) throw tooLarge(file, MAX_PHOTO_MEGABYTES);
  const picture = await createImageBitmap(file).catch((cause: unknown) => {
    throw new Error(
      t('“{name}” could not be read as an image. PNG, JPEG, WebP and GIF work.', { name: file.name }),
      { cause },
    );
  });
  try {
    const scale = Math.min(1, MAX_EDGE / Math.max(picture.width, picture.height));
    if (scale === 1 && file.size <= MAX_PICTURE_BYTES && SERVER_IMAGE_TYPES.includes(file.type)) return file;

    // A PNG is usually a screenshot, whose small print JPEG would smear.
    const png = file.type === 'image/png' ? await redraw(picture, scale, 'image/png') : undefined;
    const blob = png && png.size <= MAX_PICTURE_BYTES ? png : await redraw(picture, scale, 'image/jpeg');
    const name = file.name.replace(/\.[^.]*$/, '') + (blob === png ? '.png' : '.jpg');
    return new File([blob], name, { type: blob.type });
  } finally {
    picture.close();
  }
}

function redraw(picture: ImageBitmap, scale: number, type: string): Promise<Blob> {
  const scaled = (edge: number) => Math.max(1, Math.round(edge * scale));
  const canvas = new OffscreenCanvas(scaled(picture.width), scaled(picture.height));
  const context = canvas.getContext('2d');
  if (!context) throw new Error(t('This browser cannot resize images.'));
  if (type === 'image/jpeg') {
    // JPEG would turn transparency black.
    context.fillStyle = 'white';
    context.fillRect(0, 0, canvas.width, canvas.height);
  }
  context.imageSmoothingQuality = 'high';
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type, quality: JPEG_QUALITY });
}

function tooLarge(file: File, limit: number): Error {
  const megabytes = Math.ceil((file.size / MEGABYTE) * 10) / 10;
  return new Error(
    t('“{name}” is {megabytes} MB. The limit is {limit} MB.', { name: file.name, megabytes, limit }),
  );
}
