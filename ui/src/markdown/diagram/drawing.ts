/** What the worker is asked to draw. */
export interface Order {
  source: string;
  dark: boolean;
  /** A graph may then run down the screen, where its text says across. */
  narrow: boolean;
}

export interface Picture {
  svg: string;
  width: number;
  height: number;
}

/** Why there is no picture. Only `invalid` and `tooLarge` would be the same on another try. */
export interface Failure {
  failure: 'invalid' | 'tooLarge' | 'tooSlow' | 'notLoaded';
  /** Mermaid's own words, in English. */
  detail?: string;
}

export type Drawing = Picture | Failure;
