// Keeps the keyboard's place when the control that has it is removed, hidden or disabled.

/**
 * The focus then goes to the nearest element around that control which is still on show.
 * @param {HTMLElement} root
 */
export function keepFocusWithin(root) {
  /** The focused control, then each element around it. @type {EventTarget[]} */
  let path = [];
  root.addEventListener("focusin", (event) => (path = event.composedPath()));
  addEventListener("pointerdown", () => (path = []));

  const restore = () => {
    const [control] = path;
    if (!control || ![control, document.body].includes(document.activeElement ?? control)) return;
    const place = path.find(
      (it) => it instanceof Element && it.checkVisibility() && !it.matches(":disabled"),
    );
    if (place === control || !(place instanceof HTMLElement || place instanceof SVGElement)) return;
    if (!place.hasAttribute("tabindex")) place.tabIndex = -1;
    place.focus({ preventScroll: true });
  };
  const changes = { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] };
  new MutationObserver(restore).observe(root, changes);
}
