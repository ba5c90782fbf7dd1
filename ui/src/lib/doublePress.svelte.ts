/** Two presses this close together are one double press. */
const doublePressTime = 500;
/** How far apart, in pixels, the taps of a double tap can land. */
const doubleTapDistance = 24;

/**
 * Drops the second click of a double press on any button. By then another button can be in its place, as Stop is in
 * Send's. A button that is meant to be pressed in quick succession has the attribute `data-repeatable`.
 */
export function ignoreDoublePresses() {
  let pressed: MouseEvent | undefined;

  function onclick(event: MouseEvent) {
    // The keyboard and scripts make clicks with no count.
    if (!event.detail) return;
    if (pressed && isSecondPress(pressed, event)) {
      event.preventDefault();
      event.stopImmediatePropagation();
      return;
    }
    pressed = (event.target as Element).closest('button:not([data-repeatable])') ? event : undefined;
  }
  addEventListener('click', onclick, { capture: true });
}

function isSecondPress(first: MouseEvent, second: MouseEvent): boolean {
  if (second.detail > 1) return true;
  // Not every browser counts taps.
  const isTap = matchMedia('(pointer: coarse)').matches;
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return isTap && distance < doubleTapDistance && second.timeStamp - first.timeStamp < doublePressTime;
}

/** Runs an action once however it is pressed twice, also by key: not again until it has ended and a moment has passed. */
export class SinglePress {
  /** For `aria-disabled`, which unlike `disabled` leaves the keyboard's focus where it is. */
  busy = $state(false);

  /** Counts a press of another button as this one's first. */
  hold() {
    void this.run(() => {});
  }

  async run(action: () => unknown): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    const moment = new Promise((resume) => setTimeout(resume, doublePressTime));
    try {
      await action();
    } finally {
      moment.then(() => (this.busy = false));
    }
  }
}
