// One task's answers. What to ask next follows from them, so a reload resumes where it left off.

export class Sheet {
  #history = [];

  constructor(task, briefing, onChange) {
    this.turns = task.turns;
    this.items = task.responses.map(({ id, text }) => ({ id, text, label: null, meaning: null }));
    this.grouping = briefing.grouping;
    this.acceptable = new Set(briefing.levels.filter((l) => l.acceptable).map((l) => l.label));
    this.onChange = onChange;
  }

  /** Takes in answers given earlier or elsewhere, and makes them what undo takes back. */
  adopt(answers) {
    for (const { response, label, meaning } of answers) {
      Object.assign(this.item(response), { label, meaning });
    }
    const rated = this.items.filter((item) => item.label !== null);
    const grouped = rated.filter((item) => item.meaning !== null);
    this.#history = [
      ...rated.map((item) => [item, { label: null, meaning: null }]),
      ...grouped.map((item) => [item, { meaning: null }]),
    ];
  }

  item(id) {
    return this.items.find((item) => item.id === id);
  }

  /** `{name, item, done, total}`: the step, the item that it asks about, and how far along it is. */
  get step() {
    const toGroup = this.grouping ? this.items.filter((i) => this.acceptable.has(i.label)) : [];
    const steps = [
      ["rate", this.items, "label"],
      ["group", toGroup, "meaning"],
    ];
    for (const [name, items, part] of steps) {
      const left = items.filter((item) => item[part] === null);
      if (left.length) {
        return { name, item: left[0], done: items.length - left.length, total: items.length };
      }
    }
    return { name: "review" };
  }

  /** The items of each meaning, by its number. */
  get groups() {
    const grouped = this.items.filter((item) => item.meaning !== null);
    const groups = new Map();
    for (const item of grouped.sort((a, b) => a.meaning - b.meaning)) {
      groups.set(item.meaning, [...(groups.get(item.meaning) ?? []), item]);
    }
    return groups;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  rate(label) {
    this.#change(this.step.item, { label });
  }

  group(meaning) {
    this.#change(this.step.item, { meaning });
  }

  newMeaning() {
    const { groups } = this;
    let meaning = 1;
    while (groups.has(meaning)) meaning += 1;
    this.group(meaning);
  }

  rateAgain(id) {
    this.#change(this.item(id), { label: null, meaning: null });
  }

  groupAgain(id) {
    this.#change(this.item(id), { meaning: null });
  }

  undo() {
    const [item, before] = this.#history.pop();
    this.onChange(Object.assign(item, before));
  }

  #change(item, after) {
    this.#history.push([item, { label: item.label, meaning: item.meaning }]);
    this.onChange(Object.assign(item, after));
  }
}
