// The choice of prover: a shipped model, or the visitor's own file.

import { dropZone, field, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/**
 * The shipped provers' labels, by name.
 * @type {Record<string, string>}
 */
const PROVERS = {
  default: "Default: long division",
  baseline: "Baseline: no proof, to 100",
  tl: "TL, to 100",
  "tl-rlvf": "TL + RLVF, to 100",
  atl: "ATL3, to 100",
};

/** A dropped file stays on offer in every page until the tab closes. */
let ownFile = /** @type {File | undefined} */ (undefined);

/**
 * @param {string | null} chosen A shipped model's name, from the address.
 * @param {() => unknown} [onChange]
 */
export function modelPicker(chosen, onChange = () => {}) {
  const own = h("option", { value: "", hidden: !ownFile }, ownFile?.name);
  const menu = select(PROVERS, chosen, { onchange: onChange });
  menu.append(own);
  const drop = dropZone(
    "Or drop a model: a .pt checkpoint of the paper's, or a file from spyhop train",
    ([file]) => {
      ownFile = file;
      Object.assign(own, { text: file.name, hidden: false, selected: true });
      onChange();
    },
  );
  return {
    menu: field("Model", menu),
    drop,
    /** The request's `model`. */
    get model() {
      return own.selected ? ownFile : this.name;
    },
    /** The name for the address: none for the default or a file. */
    get name() {
      return menu.selectedIndex === 0 || own.selected ? undefined : menu.value;
    },
  };
}
