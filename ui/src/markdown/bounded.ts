import { Lexer, type MarkedOptions, type Token } from 'marked';
import { blockSteps, inlineSteps, nodesOf, outputSteps } from './cost';
import { split } from './split';

/** Text that is too costly to format, and is shown as it is. */
export interface PlainToken {
  type: 'plain';
  raw: string;
}

const SECTION_SIZE = 32_000;
/** A section that is too costly as a whole is tried again in parts of this size, so that little is left plain. */
const RETRY_SIZE = 256;
const MAX_DEPTH = 24;
/** About how many elements one message may put on the page. */
const MAX_NODES = 100_000;

class TooCostly extends Error {}

/**
 * Marked's work is quadratic, or worse, for many kinds of input. This lexer counts it in steps, which are
 * characters scanned, and leaves as plain text what would cost out of proportion to the text's length.
 * Counting, unlike timing, shows a text the same way on every device.
 */
export class BoundedLexer extends Lexer {
  #steps: number;
  /** What is left for the section or the paragraph at hand. */
  #partSteps = 0;
  #nodes = MAX_NODES;
  #depth = 0;
  /** Some of the text was too costly to format. */
  hasPlain = false;
  /** The text whose inline marks were last begun on. */
  inlineSource = '';

  constructor(
    private readonly source: string,
    options: MarkedOptions,
  ) {
    super(options);
    this.#steps = 50_000_000 + 100 * source.length;
  }

  read(): Token[] {
    const sections = split(this.source.replace(/\r\n?/g, '\n'), SECTION_SIZE);
    // All blocks come first, so that a link finds its definition in a later section.
    const blocks = sections.flatMap((section) => this.#readBlocks(section) ?? this.#retry(section));
    for (const { src, tokens } of this.inlineQueue) this.#readInline(src, tokens);
    return blocks;
  }

  #retry(section: string): Token[] {
    const parts = split(section, RETRY_SIZE);
    if (parts.length === 1 || this.#steps <= 0 || this.#nodes <= 0) return [this.#plain(section)];
    return parts.flatMap((part) => {
      this.#nodes--;
      return this.#readBlocks(part) ?? [this.#plain(part)];
    });
  }

  #readBlocks(section: string): Token[] | undefined {
    const queued = this.inlineQueue.length;
    const blocks = this.#attempt(section, () => this.blockTokens(section));
    if (!blocks) this.inlineQueue.length = queued;
    return blocks;
  }

  #readInline(text: string, into: Token[]) {
    const tokens = this.#attempt(text, () => this.inlineTokens(text)) ?? [this.#plain(text)];
    for (const token of tokens) into.push(token);
  }

  #attempt(text: string, lex: () => Token[]): Token[] | undefined {
    const state = { ...this.state };
    const nodes = this.#nodes;
    this.#partSteps = 100_000 + 1000 * text.length;
    this.#depth = 0;
    try {
      return lex();
    } catch {
      // Besides TooCostly, a fault of marked's own also leaves the text plain.
      this.state = state;
      this.#nodes = nodes;
      this.#steps -= 10_000;
      return undefined;
    }
  }

  #plain(raw: string): PlainToken {
    this.hasPlain = true;
    return { type: 'plain', raw };
  }

  #spend(steps: number, nodes = 0) {
    if (steps > Math.min(this.#steps, this.#partSteps) || nodes > this.#nodes) throw new TooCostly();
    this.#steps -= steps;
    this.#partSteps -= steps;
    this.#nodes -= nodes;
  }

  #enter(steps: number) {
    if (++this.#depth > MAX_DEPTH) throw new TooCostly();
    this.#spend(steps);
  }

  #leave(made: Token[]) {
    this.#depth--;
    for (const token of made) this.#spend(outputSteps(token), nodesOf(token));
  }

  override blockTokens<T extends Token[]>(source: string, tokens?: T, lastParagraphClipped?: boolean): T {
    const known = tokens?.length ?? 0;
    this.#enter(blockSteps(source));
    const all = super.blockTokens(source, tokens, lastParagraphClipped);
    this.#leave(all.slice(known));
    return all as T;
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    this.#enter(inlineSteps(source));
    this.inlineSource = source;
    const made = super.inlineTokens(source, tokens);
    this.#leave(made);
    return made;
  }
}
