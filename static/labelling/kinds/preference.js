// A choice between a pair's two responses: a button for each side, and one for a tie between them.

import { Control } from "../control.js";
import { element } from "../dom.js";

// A tie has no arrow, as the other two scroll long texts.
const ARROWS = { a: { key: "arrowleft", sign: "←" }, b: { key: "arrowright", sign: "→" } };

export default class Preference extends Control {
  #buttons = new Map();

  draw({ answer }) {
    for (const option of this.criterion.options) {
      const { label, name, key } = option;
      const properties = { ariaLabel: name, dataset: { key }, onclick: () => answer(label) };
      this.#buttons.set(label, element("button", properties, caption(option)));
    }
    return element("div", { className: "ratings preference" }, ...this.#buttons.values());
  }

  show(chosen) {
    for (const [label, button] of this.#buttons) button.ariaCurrent = label === chosen || null;
  }

  takeKey(key, { repeat, shiftKey, target }) {
    const button = this.#buttons.get(Object.keys(ARROWS).find((side) => ARROWS[side].key === key));
    // An arrow also extends a selection, and scrolls a wide table or code block.
    const isScrolling = target.matches(".wide") && target.scrollWidth > target.clientWidth;
    if (!button || button.closest("[inert]") || shiftKey || isScrolling) return false;
    if (!repeat) button.click();
    return true;
  }

  describe(label) {
    const option = this.criterion.options.find((each) => each.label === label);
    return option?.name ?? super.describe(label);
  }
}

function caption({ label, name, key }) {
  const shortcut = (sign) => element("kbd", { className: "keyboard" }, sign);
  const parts = [shortcut(ARROWS[label]?.sign ?? key.toUpperCase()), " ", name];
  return element("strong", {}, ...(label === "b" ? parts.reverse() : parts));
}
