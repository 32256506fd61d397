// Asks an item's criteria in turn. All are drawn in one place, so nothing moves between them.

import { isAsked, isGiven } from "./answers.js";
import { element } from "./dom.js";

export class Questions {
  /** What is being asked: `{item, place, label}`, or null. */
  #asked = null;
  #panes = [];
  #tabs = [];

  constructor(holder) {
    this.holder = holder;
  }

  /** `listener` hears `answer(label)`, `draft(label)` and `choose(place)`. */
  draw(controls, listener) {
    const isSeveral = controls.length > 1;
    const answer = (label) => {
      // A box or a button would take the next key, though it is gone from view.
      if (!this.#panes.includes(document.activeElement)) document.activeElement.blur();
      listener.answer(label);
    };
    this.controls = controls;
    this.#asked = null;
    this.#panes = controls.map((control) => pane(control, { ...listener, answer }, isSeveral));
    this.#tabs = isSeveral
      ? controls.map((control, n) => tab(control, () => listener.choose(n)))
      : [];
    this.holder.replaceChildren(
      ...(isSeveral ? [element("div", { className: "so-far" }, ...this.#tabs)] : []),
      element("div", { className: "panes" }, ...this.#panes),
    );
  }

  /** Asks the criterion at `place` of `item`, which has `labels`. Returns whether that is new. */
  ask(item, place, draft) {
    this.#showTabs(item.labels, place);
    const [before, label] = [this.#asked, item.labels[place]];
    if (before?.item === item && before.place === place && before.label === label) return false;
    this.#asked = { item, place, label };
    this.#panes.forEach((each, n) => {
      each.inert = n !== place;
      each.hidden = !isAsked(item.labels[n]);
    });
    this.controls[place].show(draft ?? label);
    return true;
  }

  get place() {
    return this.#asked.place;
  }

  stop() {
    this.#asked = null;
  }

  /** On the way back a text box is left alone, as it would take the next Z for a letter. */
  focus({ isGoingBack } = {}) {
    if (!this.#asked) return;
    const current = this.#panes[this.place];
    if (current !== document.activeElement) current.focus({ preventScroll: true });
    if (!isGoingBack) this.controls[this.place].focus();
  }

  takeKey(key, event) {
    return this.#asked && this.controls[this.place].takeKey(key, event);
  }

  #showTabs(labels, place) {
    this.#tabs.forEach((each, n) => {
      each.lastChild.textContent = isGiven(labels[n]) ? this.controls[n].describe(labels[n]) : "";
      each.hidden = !isAsked(labels[n]);
      each.ariaCurrent = n === place ? "step" : null;
    });
    const current = this.#tabs[place];
    if (!current) return;
    const row = current.parentElement;
    row.hidden = labels.filter(isAsked).length < 2;
    row.scrollLeft = current.offsetLeft - (row.clientWidth - current.offsetWidth) / 2;
  }
}

function pane(control, listener, withQuestion) {
  const { question, title, does_not_apply: none } = control.criterion;
  const heading = withQuestion ? [element("h2", { dir: "auto" }, question || title)] : [];
  if (none) {
    const onclick = () => listener.answer(none.label);
    const caption = [element("kbd", {}, none.key.toUpperCase()), ` ${none.name}`];
    const properties = { className: "small end", dataset: { key: none.key }, onclick };
    heading.push(element("button", properties, ...caption));
  }
  return element(
    "div",
    { role: "group", ariaLabel: question || title, tabIndex: -1, inert: true },
    ...(heading.length ? [element("div", { className: "question" }, ...heading)] : []),
    control.draw(listener),
  );
}

function tab({ criterion: { title } }, onclick) {
  return element("button", { title, onclick }, element("small", {}, title), element("strong", {}));
}
