// The task in hand: its answers, its outbox, and any question that is put on top of those.

import { Likeness } from "./likeness.js";
import { Answers, isAsked, isGiven, isPair } from "./answers.js";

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
  /** Whether a vote finished the task before this one, which undo can then go back to. */
  followsVote = false;
  /** Whether undo has led to this step. */
  isGoingBack = false;

  #likeness = new Likeness();
  /** A question that the labeler has turned to: `{item, place}`. Its answer stands meanwhile. */
  #chosen = null;
  /** What has been typed but not given, by its key in storage. */
  #drafts = new Map();

  constructor(task, { controls, grouping, source }, onChange) {
    this.task = task;
    this.controls = controls;
    this.storage = source.drafts;
    this.outbox = source.outboxFor(task);
    this.answers = new Answers(task, controls, {
      grouping,
      onChange: (answers) => {
        Object.assign(this, { justRated: null, picking: null, page: 0, isGoingBack: false });
        this.#chosen = null;
        this.outbox.put(answers);
        onChange();
      },
    });
    this.answers.adopt([...task.answers, ...this.outbox.unsent]);
    // A finished task must stay complete, so a correction waits until it is.
    this.outbox.isHeld = () => Boolean(task.done) && this.answers.questionsLeft > 0;
    for (const key of this.#typedQuestions.map(draftKey)) {
      if (this.storage.getItem(key) !== null) this.#drafts.set(key, this.storage.getItem(key));
    }
  }

  get step() {
    if (this.justRated) return { name: "feedback", item: this.justRated };
    if (this.picking) return { name: this.picking.name };
    const aside = this.#aside;
    return aside ? this.answers.stepAt(aside.item, aside.place) : this.answers.step;
  }

  /** Has the explanation, and a verdict on each criterion that has right answers. */
  get feedback() {
    const known = this.task.practice.find(({ response }) => response === this.justRated.id);
    const verdicts = this.answers.inOrder(known.labels, known.criteria).flatMap((right, place) => {
      const [control, label] = [this.controls[place], this.justRated.labels[place]];
      return right?.length
        ? [{ control, label, right, isRight: control.isRight(label, right) }]
        : [];
    });
    return { verdicts, explanation: known.explanation };
  }

  get draft() {
    return this.#drafts.get(draftKey(this.step));
  }

  /** Whether all that it asks is one vote, which then finishes it. Practice has its feedback. */
  get isOneVote() {
    const [item, ...others] = this.answers.items;
    const isAlone = !others.length && item.labels.filter(isAsked).length === 1;
    return isAlone && isPair(item) && !this.task.practice;
  }

  get canUndo() {
    return Boolean(this.#aside) || this.answers.canUndo;
  }

  /** The groups to show, in the order of their keys. */
  get groups() {
    const { name, item } = this.step;
    if (name === "group") return this.#likeness.likeliestFirst(this.answers.groups, item.text);
    return this.picking ? this.choices(name, this.picking.first) : this.answers.groups;
  }

  choices(name, first) {
    const { groups } = this.answers;
    if (name === "split") return groups.filter((g) => g.items.length && g.texts.length > 1);
    const canJoin = (one, other) =>
      one.meaning !== other.meaning && !(one.earlier && other.earlier);
    return groups.filter((one) => (first ? [first] : groups).some((other) => canJoin(one, other)));
  }

  rate(label) {
    const { item, place } = this.step;
    this.answers.rate(item, place, label);
    this.keepDraft(null, { item, place });
    if (this.task.practice && !item.labels.includes(null)) this.justRated = item;
  }

  turnTo(item, place) {
    this.#chosen = { item, place };
    this.isGoingBack = false;
  }

  keepDraft(text, question = this.step) {
    const key = draftKey(question);
    if (text === null || (!text && !isAnswered(question))) {
      if (this.#drafts.delete(key)) this.storage.removeItem(key);
    } else {
      this.#drafts.set(key, text);
      this.storage.setItem(key, text);
    }
  }

  /** Leaves a question that was turned to as it was, or else takes back the last answer. */
  undo() {
    const aside = this.justRated ? null : this.#aside;
    const undone = aside ? null : this.answers.undo();
    this.#chosen = undone && isAnswered(undone) ? undone : null;
    this.isGoingBack = true;
    if (aside && isAnswered(aside)) this.keepDraft(null, aside);
    if (undone && !isAnswered(undone) && this.controls[undone.place].keepsDrafts) {
      this.keepDraft(undone.label, undone);
    }
  }

  /** Puts back the answers that a finished task was opened with. */
  cancel() {
    for (const question of this.#typedQuestions) this.keepDraft(null, question);
    this.answers.restore(this.task.answers);
  }

  choose(meaning) {
    const group = this.answers.groups.find((each) => each.meaning === meaning);
    if (!this.picking) this.answers.group(meaning);
    else if (this.picking.name === "split") this.answers.split(group);
    else if (this.picking.first) this.answers.merge(this.picking.first, group);
    else this.pick("merge", group);
  }

  pick(name, first = null) {
    this.picking = name && { name, first };
    this.page = 0;
  }

  /** The question that is asked out of turn. A change that was typed but not given is one. */
  get #aside() {
    const isBeingChanged = (each) => isAnswered(each) && this.#drafts.has(draftKey(each));
    return this.#chosen ?? this.#typedQuestions.find(isBeingChanged);
  }

  get #typedQuestions() {
    return this.controls.flatMap(({ keepsDrafts }, place) =>
      keepsDrafts ? this.answers.items.map((item) => ({ item, place })) : [],
    );
  }
}

const isAnswered = ({ item, place }) => isGiven(item.labels[place]);
const draftKey = ({ item, place }) => `rejoinder:draft:${item.id}:${place}`;
