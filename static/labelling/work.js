// The task in hand: its sheet, its outbox, and any question that is put on top of the sheet's.

import { Likeness } from "./likeness.js";
import { Sheet } from "./sheet.js";

export class Work {
  /** The task to follow, once it has been fetched. */
  upcoming = null;
  hasAsked = false;
  /** In practice, the item just rated, until the labeler has read what was right. */
  justRated = null;
  /** While groups are being chosen to merge or split: `{name, first}`. */
  picking = null;
  /** Which keyboardful of the groups has the keys. */
  page = 0;

  #likeness = new Likeness();

  constructor(task, briefing, outbox, onChange) {
    this.task = task;
    this.outbox = outbox;
    this.sheet = new Sheet(task, briefing, (items) => {
      Object.assign(this, { justRated: null, picking: null, page: 0 });
      outbox.put(items);
      onChange();
    });
    this.sheet.adopt([...task.answers, ...outbox.unsent]);
    // A finished task must stay complete, so a correction waits until it is.
    outbox.isHeld = () => Boolean(task.done) && this.sheet.questionsLeft > 0;
  }

  get step() {
    if (this.justRated) return { name: "feedback", item: this.justRated };
    return this.picking ? { name: this.picking.name } : this.sheet.step;
  }

  get feedback() {
    const { labels, explanation } = this.task.practice.find((f) => f.response === this.justRated.id);
    return { right: labels.includes(this.justRated.label), labels, explanation };
  }

  /** The groups to show, in the order of their keys. */
  get groups() {
    const { name, item } = this.step;
    if (name === "group") return this.#likeness.likeliestFirst(this.sheet.groups, item.text);
    return this.picking ? this.choices(name, this.picking.first) : this.sheet.groups;
  }

  choices(name, first) {
    const { groups } = this.sheet;
    if (name === "split") return groups.filter((g) => g.items.length && g.texts.length > 1);
    const canJoin = (one, other) => one.meaning !== other.meaning && !(one.earlier && other.earlier);
    return groups.filter((one) => (first ? [first] : groups).some((other) => canJoin(one, other)));
  }

  rate(label) {
    const { item } = this.sheet.step;
    this.sheet.rate(label);
    if (this.task.practice) this.justRated = item;
  }

  choose(meaning) {
    const group = this.sheet.groups.find((each) => each.meaning === meaning);
    if (!this.picking) this.sheet.group(meaning);
    else if (this.picking.name === "split") this.sheet.split(group);
    else if (this.picking.first) this.sheet.merge(this.picking.first, group);
    else this.pick("merge", group);
  }

  pick(name, first = null) {
    this.picking = name && { name, first };
    this.page = 0;
  }
}
