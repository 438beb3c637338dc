// The model's tokens, with its probabilities and attention, and the chance to corrupt one.

import { button, field, form, select, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { percent } from "../ui/format.js";
import { Task } from "../ui/task.js";

/** @import { Inside, ModelChoice, Proof } from "../pkg/dist/types/prove.js" */

/** A token that the model gave less than this is marked. */
const SURE = 0.99;

export class InsidePanel {
  #grid = h("div", {
    class: "tokens",
    role: "group",
    "aria-label": "Tokens",
    onkeydown: (event) => this.#move(event),
  });
  #detail = h("div", { class: "columns" });
  /** @type {HTMLButtonElement[]} */
  #buttons = [];
  /** @type {{ proof: Proof, model?: ModelChoice } | undefined} */
  #subject;

  /**
   * @param {AbortSignal} signal
   * @param {(forced: number[]) => unknown} corrupt Lets the model go on after these tokens.
   */
  constructor(signal, corrupt) {
    this.task = new Task(signal);
    this.corrupt = corrupt;
    const guide =
      "This is all that the model reads and writes. Choose a token to see what else it considered and which tokens it attended to, " +
      "or to put another in its place. An underline marks a token that it gave less than 99%.";
    this.element = h(
      "details",
      { class: "card", ontoggle: () => this.#look() },
      h("summary", {}, "Look inside, or corrupt a token"),
      h(
        "div",
        { class: "stack" },
        h("p", { class: "note" }, guide),
        this.#grid,
        this.task.element,
        this.#detail,
      ),
    );
  }

  /** @param {{ proof: Proof, model?: ModelChoice }} [subject] None clears the panel. */
  show(subject) {
    this.#subject = subject;
    fill(this.#grid);
    fill(this.#detail);
    this.#look();
  }

  /** @param {number} [focus] */
  #look(focus) {
    const subject = this.#subject;
    if (!subject || !this.element.open) return;
    const { a, b, tokens, prompt_length } = subject.proof;
    this.task.start(async ({ run }) => {
      const inside = await run("prove.inside", {
        a,
        b,
        model: subject.model,
        written: tokens.slice(prompt_length),
        focus,
      });
      if (subject !== this.#subject) return;
      if (focus === undefined) this.#drawTokens(subject.proof, inside);
      else this.#drawFocus(subject.proof, inside, focus);
    });
  }

  /**
   * @param {Proof} proof
   * @param {Inside} inside
   */
  #drawTokens(proof, { tokens }) {
    this.#buttons = tokens.map(({ meaning, probability }, position) =>
      button(meaning.text, () => this.#look(position), {
        class: probability !== null && probability < SURE ? "unsure" : null,
        title: probability === null ? meaning.role : `${meaning.role}: ${percent(probability)}`,
        disabled: probability === null,
        tabindex: position === proof.prompt_length ? 0 : -1,
      }),
    );
    const ends = [0, ...proof.lines.map((line) => line.end), tokens.length];
    fill(
      this.#grid,
      ends.slice(1).map((end, index) => h("div", {}, this.#buttons.slice(ends[index], end))),
    );
    fill(this.#detail);
  }

  /**
   * @param {Proof} proof
   * @param {Inside} inside
   * @param {number} focus
   */
  #drawFocus(proof, { tokens, candidates, attention }, focus) {
    this.#buttons.forEach((token, position) =>
      token.setAttribute("aria-pressed", String(position === focus)),
    );
    /** @param {number} token */
    const replace = (token) =>
      this.corrupt([...proof.tokens.slice(proof.prompt_length, focus), token]);
    const rows = candidates.map(({ token, meaning, probability }) => [
      h("code", {}, meaning.text),
      percent(probability ?? 0),
      token === tokens[focus].token
        ? "Written"
        : button("Write this instead", () => replace(token), { class: "small" }),
    ]);

    const heads = attention.flatMap((layer, depth) =>
      layer.map((paid, head) => ({ paid, name: `Layer ${depth + 1}, head ${head + 1}` })),
    );
    const menu = select({
      " ": "The strongest of all heads",
      ...Object.fromEntries(heads.map(({ name }) => [name, name])),
    });
    const strongest = h("p", { class: "note" });
    const shade = () => {
      const shown = heads.filter(({ name }) => menu.selectedIndex === 0 || name === menu.value);
      const paid = tokens.map((_, position) =>
        Math.max(...shown.map((head) => head.paid[position] ?? 0)),
      );
      this.#buttons.forEach((token, position) =>
        token.style.setProperty("--paid", paid[position].toFixed(2)),
      );
      const { meaning } = tokens[paid.indexOf(Math.max(...paid))];
      fill(
        strongest,
        `Shading shows attention. The most, ${percent(Math.max(...paid), 0)}, goes to ${meaning.text} (${meaning.role}).`,
      );
    };
    menu.addEventListener("change", shade);
    shade();

    const number = h("input", { type: "number", min: 0, value: tokens[focus].token });
    const anyToken = form(
      () => replace(number.valueAsNumber),
      field("Any token, by number", number),
      h("button", {}, "Write it and go on"),
    );
    fill(
      this.#detail,
      table(
        `This place holds: ${tokens[focus].meaning.role}`,
        ["Token", "Probability", "Corrupt"],
        rows,
      ),
      h("div", { class: "stack" }, field("Attention of", menu), strongest, anyToken),
    );
  }

  /**
   * The grid is one stop for Tab, and the arrows move within it.
   * @param {KeyboardEvent} event
   */
  #move(event) {
    const from = /** @type {HTMLButtonElement} */ (event.target);
    const row = from.parentElement?.childElementCount ?? 1;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
    const to = step && this.#buttons[this.#buttons.indexOf(from) + step];
    if (!to || to.disabled) return;
    event.preventDefault();
    from.tabIndex = -1;
    to.tabIndex = 0;
    to.focus();
  }
}
