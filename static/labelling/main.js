// The labelling page: fetches a task, and joins its sheet, its outbox and the view.

import { request } from "./api.js";
import { listenForKeys } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Sheet } from "./sheet.js";
import * as view from "./view.js";

const ASK_AGAIN_MILLISECONDS = 15000;

const briefing = JSON.parse(document.getElementById("briefing").textContent);
const app = document.getElementById("app");
const nextUrl = new URL(app.dataset.next, location.href);
const levelName = (label) => briefing.levels.find((level) => level.label === label).name;

let sheet, outbox;

const listener = {
  saving(state) {
    view.showSaving(state);
    view.showRefusal("");
  },
  conflicted() {
    view.showSaving(null);
    view.showConflicts(outbox.conflicts, sheet, levelName);
  },
  refused(message) {
    view.showStep(null); // Take no more answers that cannot be saved.
    view.showSaving(null);
    view.showRefusal(message);
  },
};

async function loadNextTask() {
  const offline = () => listener.saving("offline");
  const { status, body } = await request("POST", nextUrl, () => ({}), offline);
  if (status !== 200) return listener.refused(body.detail);
  if (body.task) return begin(body.task);
  listener.saving(null);
  view.showStep(body.reason);
  if (body.retry_at) view.showRetryTime(body.retry_at);
  if (body.reason !== "done") setTimeout(loadNextTask, ASK_AGAIN_MILLISECONDS);
}

function begin(task) {
  outbox = new Outbox(new URL(`../../tasks/${task.id}`, nextUrl), task, listener);
  sheet = new Sheet(task, briefing, (item) => {
    view.showSheet(sheet, levelName);
    outbox.put(item);
  });
  sheet.adopt([...task.answers, ...outbox.unsent]);
  view.showPost(sheet.turns);
  view.showSheet(sheet, levelName);
  view.scrollToLastTurn();
  scrollTo(0, 0);
  outbox.flush();
}

function settleConflicts({ keepMine }) {
  const theirs = outbox.settle({ keepMine });
  if (!keepMine) sheet.adopt(theirs);
  view.showConflicts(outbox.conflicts, sheet, levelName);
  view.showSheet(sheet, levelName);
}

const actions = {
  rate: (label) => sheet.rate(label),
  group: (meaning) => sheet.group(Number(meaning)),
  newMeaning: () => sheet.newMeaning(),
  rateAgain: (id) => sheet.rateAgain(id),
  groupAgain: (id) => sheet.groupAgain(id),
  undo: () => sheet.undo(),
  keepMine: () => settleConflicts({ keepMine: true }),
  keepTheirs: () => settleConflicts({ keepMine: false }),
  showGuidelines: view.showGuidelines,
  async finish() {
    // Until the next task is here, a stray key must not change this one.
    app.inert = true;
    if (await outbox.finish()) await loadNextTask();
    app.inert = false;
  },
};

app.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (!button || app.inert) return;
  // Left in focus, it would take the Enter that is meant to finish the post.
  button.blur();
  actions[button.dataset.action](button.dataset.value);
});

addEventListener("beforeunload", (event) => {
  if (outbox?.unsent.length) event.preventDefault();
});

listenForKeys();
loadNextTask();
