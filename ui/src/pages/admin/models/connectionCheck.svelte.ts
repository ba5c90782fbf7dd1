import { errorMessage, pb, slowRequest } from '../../../lib/api';

export interface ListedModel {
  id: string;
  contextSize: number;
}

/** Has the server try a provider, saved or not. An outcome is shown only for the form that was tried. */
export class ConnectionCheck {
  readonly #form: () => object;
  #last = $state.raw<{ tried: string; models?: ListedModel[]; failure?: string }>();

  /** `form` gives whatever the outcome depends on. */
  constructor(form: () => object) {
    this.#form = form;
  }

  get #outcome() {
    return this.#last?.tried === JSON.stringify(this.#form()) ? this.#last : undefined;
  }

  get busy(): boolean {
    return !!this.#outcome && !this.models && !this.failure;
  }

  get models(): ListedModel[] | undefined {
    return this.#outcome?.models;
  }

  get failure(): string {
    return this.#outcome?.failure ?? '';
  }

  async run(provider: () => object): Promise<void> {
    const started = { tried: JSON.stringify(this.#form()) };
    this.#last = started;
    let outcome;
    try {
      const request = { method: 'POST', body: provider(), ...slowRequest() };
      outcome = await pb.send<{ models: ListedModel[] }>('/api/chat/providers/check', request);
    } catch (error) {
      outcome = { failure: errorMessage(error) };
    }
    if (this.#last === started) this.#last = { ...started, ...outcome };
  }
}
