// Stands in for the server in an admin's preview, whose answers go nowhere.

export class Preview {
  drafts = sessionStorage;
  unsent = 0;

  #finished = new Set();

  constructor(tasks) {
    this.tasks = tasks;
  }

  async next(after) {
    const task = this.tasks.find(({ id }) => id !== after && !this.#finished.has(id));
    return { task: task ?? null, reason: "previewed" };
  }

  async task(id) {
    return { task: this.tasks.find((each) => each.id === id) };
  }

  async progress() {
    return null;
  }

  outboxFor(task) {
    return {
      unsent: [],
      conflicts: new Map(),
      flag: "",
      put() {},
      flush() {},
      putFlag(comment) {
        this.flag = comment;
      },
      finish: async () => Boolean(this.#finished.add(task.id)),
    };
  }
}
