// One task's answers. What to ask next follows from them, so a reload resumes where it left off.

/** An item is one response, or a pair of them: `a` on the left and `b` on the right. */
export const isPair = (item) => "a" in item;

/** A label is null until it is given, and undefined for a criterion that is not asked of its item. */
export const isAsked = (label) => label !== undefined;
export const isGiven = (label) => isAsked(label) && label !== null;

export class Answers {
  /** For each action, the items that it changed and what they were. */
  #history = [];

  /** An item has `labels`: for each of the `controls`, its label so far. */
  constructor(task, controls, { grouping, onChange }) {
    this.controls = controls;
    this.items = task.responses.map((item) => ({
      ...item,
      labels: this.#askedOf(item, []),
      meaning: null,
    }));
    this.earlierGroups = task.groups ?? [];
    this.grouping = grouping && !task.practice;
    this.onChange = (items) => onChange(items.map((item) => this.#asSent(item)));
  }

  /** Takes in answers given earlier or elsewhere, and makes them what undo takes back. */
  adopt(answers) {
    for (const answer of answers) {
      const [labels, meaning] = [this.labelsIn(answer), answer.meaning ?? null];
      Object.assign(this.item(answer.response), { labels, meaning });
    }
    const ratings = (item) =>
      item.labels.flatMap((label, place) => {
        const labels = this.#askedOf(item, item.labels.slice(0, place));
        return isGiven(label) ? [[[item, { labels, meaning: null }]]] : [];
      });
    const grouped = this.items.filter((item) => item.meaning !== null);
    this.#history = [
      ...this.#singles.flatMap(ratings),
      ...grouped.map((item) => [[item, { meaning: null }]]),
      ...this.#pairs.flatMap(ratings),
    ];
  }

  /** Gives the `labels` that an item has by one of the API's answers. */
  labelsIn({ response, label, criteria }) {
    return this.#askedOf(this.item(response), this.inOrder(label, criteria));
  }

  /** Lists by criterion what the API gives in two parts: the main one's, and the rest by name. */
  inOrder(main, others = {}) {
    const byName = new Map(Object.entries(others));
    return this.controls.map(({ criterion }, n) => (n ? byName.get(criterion.name) : main) ?? null);
  }

  item(id) {
    return this.items.find((item) => item.id === id);
  }

  /** `{name, item, done, total}`: the step, the item that it is about, and how far along it is. */
  get step() {
    const unrated = this.items.find(({ labels }) => labels.includes(null));
    const rating = unrated && this.stepAt(unrated, unrated.labels.indexOf(null));
    // Single responses are rated and then grouped, and the pairs come last.
    if (unrated && !isPair(unrated)) return rating;
    const total = this.#toGroup.length;
    const left = this.#toGroup.filter(({ meaning }) => meaning === null);
    if (left.length) return { name: "group", item: left[0], done: total - left.length, total };
    return rating ?? { name: "review" };
  }

  /** The step that asks `item` the criterion at `place`. */
  stepAt(item, place) {
    const alike = isPair(item) ? this.#pairs : this.#singles;
    return { name: "rate", item, place, done: alike.indexOf(item), total: alike.length };
  }

  get questionsLeft() {
    const labels = this.items.flatMap((item) => item.labels);
    const meanings = this.#toGroup.map((item) => item.meaning);
    return [...labels, ...meanings].filter((answer) => answer === null).length;
  }

  /** Each is `{meaning, texts, items, earlier}`. An earlier task's group can only be added to. */
  get groups() {
    const groups = new Map();
    for (const group of this.earlierGroups) {
      groups.set(group.meaning, { ...group, texts: [...group.texts], items: [], earlier: true });
    }
    for (const item of this.items.filter(({ meaning }) => meaning !== null)) {
      const { meaning } = item;
      if (!groups.has(meaning)) groups.set(meaning, { meaning, texts: [], items: [] });
      groups.get(meaning).texts.push(item.text);
      groups.get(meaning).items.push(item);
    }
    return [...groups.values()].sort((a, b) => a.meaning - b.meaning);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  rate(item, place, label) {
    const labels = item.labels.map((each, n) => (n === place ? label : each));
    this.#change([item], {
      labels,
      meaning: this.controls[0].accepts(labels[0]) ? item.meaning : null,
    });
  }

  group(meaning) {
    this.#change([this.step.item], { meaning });
  }

  newMeaning() {
    const taken = new Set(this.groups.map(({ meaning }) => meaning));
    let meaning = 1;
    while (taken.has(meaning)) meaning += 1;
    this.group(meaning);
  }

  merge(one, other) {
    const [kept, moved] = other.earlier ? [other, one] : [one, other];
    this.#change(moved.items, { meaning: kept.meaning });
  }

  /** Its responses are asked about again, one at a time. */
  split(group) {
    this.#change(group.items, { meaning: null });
  }

  groupAgain(id) {
    this.#change([this.item(id)], { meaning: null });
  }

  /** Goes back to answers that the server once gave. */
  restore(answers) {
    const before = this.items.map((item) => JSON.stringify(item));
    this.adopt(answers);
    this.onChange(this.items.filter((item, n) => JSON.stringify(item) !== before[n]));
  }

  /** If it takes back a label, it returns that: `{item, place, label}`. */
  undo() {
    const changes = this.#history.pop();
    const [[item, { labels = item.labels }]] = changes;
    const place = labels.findIndex((label, n) => label !== item.labels[n]);
    const undone = place < 0 ? null : { item, place, label: item.labels[place] };
    this.onChange(changes.map(([each, before]) => Object.assign(each, before)));
    return undone;
  }

  get #singles() {
    return this.items.filter((item) => !isPair(item));
  }

  get #pairs() {
    return this.items.filter(isPair);
  }

  /** Keeps the `labels` of the criteria that are asked of `item`, with null for any that it lacks. */
  #askedOf(item, labels) {
    return this.controls.map(({ criterion }, n) =>
      Boolean(criterion.of_pairs) === isPair(item) ? (labels[n] ?? null) : undefined,
    );
  }

  get #toGroup() {
    return this.grouping
      ? this.items.filter(({ labels }) => this.controls[0].accepts(labels[0]))
      : [];
  }

  #change(items, after) {
    this.#history.push(items.map((item) => [item, { labels: item.labels, meaning: item.meaning }]));
    this.onChange(items.map((item) => Object.assign(item, after)));
  }

  #asSent({ id, labels, meaning }) {
    const others = this.controls.map(({ criterion }, n) => [criterion.name, labels[n]]).slice(1);
    const criteria = others.length ? Object.fromEntries(others) : undefined;
    return { response: id, label: labels[0], criteria, meaning };
  }
}
