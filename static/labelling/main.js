// The labelling page: goes from task to task, and passes the labeler's actions to the one in hand.

import { controlsFor } from "./control.js";
import { byId } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { layoutFor } from "./layout.js";
import { Server } from "./server.js";
import * as status from "./status.js";
import * as view from "./view.js";
import { Work } from "./work.js";

const ASK_AGAIN_MILLISECONDS = 15000;
const FETCH_AHEAD_FROM = 4; // questions before the end of a task
const DOUBLE_TAP_MILLISECONDS = 350;

const embedded = (id) => JSON.parse(byId(id)?.textContent ?? null);
const briefing = embedded("briefing");
const app = byId("app");
const controls = await controlsFor(briefing.criteria);

// `next` gives no finished task, so one that is being corrected is remembered here.
const correctionKey = `rejoinder:correcting:${briefing.slug}:${briefing.labeler}`;

let work = null;
/** The last task, if a vote finished it: `{id, place}`. Undo leads back to it. */
let undoableVote = null;
let askAgain, settled, refusedOutbox;
/** The last task's finishing, which goes on behind the next. */
let finishing = Promise.resolve();

const listener = {
  saving(state) {
    status.showSaving(state === "saved" && source.unsent ? "sending" : state, source.unsent);
    if (work && state === "saved" && !source.unsent) status.showRefusal(null);
    if (work) view.showAnswers(work);
  },
  conflicted() {
    status.showSaving(null);
    if (work) status.showConflicts(work);
  },
  refused(message, details = {}) {
    status.showSaving(null);
    status.showRefusal(message, details);
    refusedOutbox = details.outbox;
    if (details.canGoOn) return;
    localStorage.removeItem(correctionKey);
    work = null; // Take no more answers that cannot be saved.
    view.showStep(null);
    // Once it is closed, the last page may have a completion code.
    if (details.closed) source.next().then((step) => step && !step.task && open(step));
  },
};

const source = embedded("preview")
  ? new (await import("./preview.js")).Preview(embedded("preview").tasks)
  : new Server(new URL(app.dataset.next, location.href), listener);

async function open(asked, { lastVote = null } = {}) {
  const step = await asked;
  if (!step) return;
  clearTimeout(askAgain);
  if (step.task && !(await laidOut(step.task))) {
    return listener.refused(byId("refusal").dataset.unloaded);
  }
  status.showSaving(null);
  status.showRefusal(null);
  showProgress();
  view.offerUndo(!step.task && lastVote);
  undoableVote = lastVote;
  if (step.task) return begin(step.task);
  work = null;
  view.showKind("plain");
  view.showStep(step.reason);
  status.showWait(step);
  if (["held", "paused"].includes(step.reason)) {
    askAgain = setTimeout(() => open(source.next(), { lastVote }), ASK_AGAIN_MILLISECONDS);
  }
}

/** Gives the task with its layout, or nothing if that cannot be loaded. */
async function laidOut(task) {
  const layout = task && (await layoutFor(task).catch(() => null));
  return layout && Object.assign(task, { layout });
}

function begin(task) {
  status.stay();
  if (task.done) localStorage.setItem(correctionKey, task.id);
  show(new Work(task, { controls, grouping: briefing.grouping, source }, fetchAhead));
  work.outbox.flush();
}

function show(chosen) {
  work = Object.assign(chosen, { followsVote: Boolean(undoableVote) });
  view.showTask(work);
  status.showConflicts(work);
  settle();
}

/** For a moment no button takes a tap, which would answer something unseen. Keys still work. */
function settle() {
  document.body.classList.add("settling");
  clearTimeout(settled);
  settled = setTimeout(() => document.body.classList.remove("settling"), DOUBLE_TAP_MILLISECONDS);
}

async function showProgress() {
  const progress = await source.progress();
  if (progress) status.showProgress(progress);
}

/** Late, so that someone who stops in the middle of a post holds only that one. */
function fetchAhead() {
  const asking = work;
  if (asking.hasAsked || asking.task.done || asking.isOneVote) return;
  if (asking.answers.questionsLeft > FETCH_AHEAD_FROM) return;
  asking.hasAsked = true;
  finishing.then(async () => {
    asking.upcoming = await laidOut((await source.next(asking.task.id))?.task);
  });
}

function finish({ skip, lastVote }) {
  const finished = work;
  if (!finished.upcoming) {
    return whileInert(async () => {
      await finishing;
      if (work !== finished || !(await finished.outbox.finish({ skip }))) return;
      localStorage.removeItem(correctionKey);
      await open(source.next(), { lastVote });
    });
  }
  undoableVote = null;
  begin(finished.upcoming);
  finished.upcoming = null;
  finishing = finished.outbox.finish({ skip }).then((done) => {
    if (done) showProgress();
    else if (work) show(finished);
  });
}

/** The pair stays on the screen, with the vote marked, until the server has it. */
async function finishByVote(label) {
  const { place } = work.step;
  work.rate(label);
  controls[place].show(label);
  await finish({ skip: false, lastVote: { id: work.task.id, place } });
  if (work) view.showWork(work);
}

/** Opens the task that a vote finished as a correction, so the vote stands until another is given. */
function returnToVote({ id, place }) {
  return whileInert(async () => {
    await open(source.task(id));
    if (work?.task.id !== id) return;
    work.turnTo(work.answers.items[0], place);
    view.showWork(work);
  });
}

/** Until the next task is here, a stray key must not change this one. */
async function whileInert(change) {
  app.inert = true;
  await change();
  app.inert = false;
  view.questions.focus();
}

function settleConflicts({ keepMine }) {
  const theirs = work.outbox.settle({ keepMine });
  if (!keepMine) work.answers.adopt(theirs);
  status.showConflicts(work);
}

const actions = {
  goOn: () => (work.justRated = null),
  choose: (meaning) => work.choose(Number(meaning)),
  moreGroups: () => (work.page += 1),
  newMeaning: () => work.answers.newMeaning(),
  pick: (name) => work.pick(name || null),
  rateAgain(id, { place }) {
    work.turnTo(work.answers.item(id), Number(place));
    view.showWork(work);
    work.task.layout.scroll();
  },
  groupAgain: (id) => work.answers.groupAgain(id),
  undo: () => (work?.canUndo ? work.undo() : returnToVote(undoableVote)),
  keepMine: () => settleConflicts({ keepMine: true }),
  keepTheirs: () => settleConflicts({ keepMine: false }),
  showGuidelines: view.showGuidelines,
  showFlag: () => view.showFlagForm(work),
  correct: (id) => whileInert(() => open(source.task(id))),
  undoSkip: (id) => whileInert(() => open(source.undoSkip(id))),
  finish: () => finish({ skip: false }),
  cancel() {
    work.cancel();
    finish({ skip: false });
  },
  reload: () => location.reload(),
  discard() {
    refusedOutbox.discard();
    localStorage.removeItem(correctionKey);
    whileInert(() => open(source.next()));
  },
};

// A key's click has no count.
addEventListener("click", ({ detail, target }) => detail && target.closest("button") && settle());

app.addEventListener("click", (event) => {
  const button = event.target.closest("[data-action]");
  if (!button || app.inert) return;
  // Left in focus, it would take the Enter that is meant to finish the post.
  button.blur();
  actions[button.dataset.action](button.dataset.value, button.dataset);
  if (work) view.showWork(work);
});

byId("flag").addEventListener("click", ({ target }) => {
  // Spaces alone would pass for the comment that is required.
  if (target.matches("button")) byId("comment").value = byId("comment").value.trim();
});

byId("flag").addEventListener("submit", ({ submitter, target }) => {
  if (submitter.value === "cancel" || !work) return;
  work.outbox.putFlag(submitter.value === "withdraw" ? "" : target.comment.value);
  view.showWork(work);
  if (submitter.value === "skip") finish({ skip: true });
});

// The list is drawn only while it is open.
byId("given").addEventListener("toggle", () => {
  if (work) view.showAnswers(work);
});

addEventListener("beforeunload", (event) => {
  if (source.unsent) event.preventDefault();
});

view.questions.draw(controls, {
  answer(label) {
    if (work.isOneVote) return finishByVote(label);
    work.rate(label);
    view.showWork(work);
  },
  choose(place) {
    work.turnTo(work.step.item, place);
    view.showWork(work);
    view.questions.focus();
  },
  draft: (text) => work.keepDraft(text),
});
listenForKeys(document, view.questions);
const correcting = localStorage.getItem(correctionKey);
const resumed = correcting && (await source.task(correcting));
if (!resumed) localStorage.removeItem(correctionKey);
open(resumed || source.next());
