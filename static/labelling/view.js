// Draws the task in hand.

import { isGiven, isPair } from "./answers.js";
import { byId, element, showText } from "./dom.js";
import { Questions } from "./questions.js";

// All digits and letters but 0, F, H, M, N, S and Z, which have other uses.
const GROUP_KEYS = "123456789ABCDEGIJKLOPQRTUVWXY";
const NEW_RESPONSE = { backgroundColor: ["var(--accent-wash)", "transparent"] };

export const questions = new Questions(byId("questions"));

let shownItem, shownStep, shownAnswers;

export function showStep(name) {
  for (const part of document.querySelectorAll("[data-steps]")) {
    part.hidden = !part.dataset.steps.split(" ").includes(name);
  }
  if (name !== shownStep) byId("given").open = name === "review";
  if (name !== "rate") questions.stop();
  shownStep = name;
}

export function showTask(work) {
  const { layout, context, practice, done } = work.task;
  const main = document.querySelector("main");
  main.classList.toggle("spread", Boolean(context) || main.matches(".several"));
  layout.showPost(work.task);
  showKind(practice ? "practice" : done ? "correction" : "plain");
  shownItem = shownAnswers = null;
  showWork(work, { isFirst: true });
}

export function showKind(kind) {
  for (const part of document.querySelectorAll("[data-kinds]")) {
    part.hidden = !part.dataset.kinds.split(" ").includes(kind);
  }
}

export function showWork(work, { isFirst } = {}) {
  const { name, item, place, done, total } = work.step;
  showStep(name);
  const isNew = item !== shownItem;
  if (isNew) showResponse(item, work);
  if (total) {
    byId("count").textContent = `${done + 1} / ${total}`;
    Object.assign(byId("progress"), { max: total, value: done });
  }
  if (name === "feedback") showFeedback(work.feedback);
  showGroups(work, name);
  showText("flagged", work.outbox.flag, byId("flagged").parentElement);
  byId("undo").disabled = !work.canUndo && !work.followsVote;
  showAnswers(work);
  if (name === "rate" && questions.ask(item, place, work.draft)) questions.focus(work);
  if (isNew) work.task.layout.scroll({ isFirst });
}

export function showAnswers({ answers, outbox, controls, task }) {
  if (!byId("given").open) return;
  const unsent = new Set(outbox.unsent.map(({ response }) => response));
  const rated = answers.items.filter(({ labels }) => labels.some(isGiven));
  // Left alone if nothing has changed, so that the focus stays where the labeler put it.
  const state = JSON.stringify([rated, ...unsent]);
  if (state === shownAnswers) return;
  shownAnswers = state;
  const row = (item) => answerRow(item, task.layout.quote(item), controls, unsent.has(item.id));
  byId("answers").replaceChildren(...rated.map(row));
}

/** With no task in hand, the vote that finished the last one has an undo button of its own. */
export function offerUndo(isOffered) {
  byId("undo-vote")?.toggleAttribute("hidden", !isOffered);
}

export function showGuidelines() {
  byId("guidelines").showModal();
  byId("guidelines").scrollTop = 0;
}

export function showFlagForm({ outbox }) {
  byId("comment").value = outbox.flag;
  byId("withdraw").hidden = !outbox.flag;
  byId("flag").showModal();
}

function showResponse(item, { controls, task }) {
  shownItem = item;
  task.layout.showResponse(item);
  // Most keys leave the response in place, so the one that brings another must be noticed.
  if (controls.length > 1 && item && !isPair(item)) byId("response").animate(NEW_RESPONSE, 600);
}

function showFeedback({ verdicts, explanation }) {
  const wrong = verdicts.find(({ isRight }) => !isRight);
  byId("right").hidden = Boolean(wrong) || !verdicts.length;
  if (byId("verdicts")) byId("verdicts").replaceChildren(...verdicts.map(verdictRow));
  else showText("expected", wrong?.control.describeRight(wrong.right), byId("wrong"));
  showText("explanation", explanation);
}

function verdictRow({ control, label, right, isRight }) {
  return element(
    "tr",
    { className: isRight ? "" : "differs" },
    element("th", { scope: "row" }, control.criterion.title),
    element("td", {}, `${isRight ? "✓" : "✗"} ${control.describe(label)}`),
    element("td", {}, control.describeRight(right)),
  );
}

function showGroups(work, step) {
  const { groups, picking, answers, task } = work;
  const { layout } = task;
  const pages = Math.ceil(groups.length / GROUP_KEYS.length);
  const first = (work.page % pages) * GROUP_KEYS.length;
  const draw = (group, index) =>
    layout.group(group, groups, (summary) =>
      step === "review" ? element("p", {}, summary) : choice(group, summary, index - first),
    );
  byId("groups").replaceChildren(...(step === "rate" ? [] : groups.map(draw)));
  const [top, keyed] = [byId("groups").children[0], byId("groups").children[first]];
  byId("groups").scrollTop = keyed ? keyed.offsetTop - top.offsetTop : 0;
  byId("grouped").hidden ||= step === "review" && groups.length === 0;
  byId("more-groups").hidden = pages < 2 || step === "review";
  const picked = picking?.first && layout.summary(picking.first, answers.groups);
  showText("first-group", picked, byId("first-group").parentElement);
  byId("meanings").textContent = answers.groups.length;
  byId("group-tools").hidden ||= !answers.grouping;
  for (const name of ["merge", "split"]) byId(name).disabled = !work.choices(name).length;
}

function choice({ meaning }, summary, place) {
  const key = GROUP_KEYS[place];
  const dataset = { action: "choose", value: meaning, ...(key && { key: key.toLowerCase() }) };
  const shortcut = key ? [element("kbd", {}, key)] : [];
  return element("button", { title: summary.textContent, dataset }, ...shortcut, summary);
}

function answerRow({ id, labels, meaning }, quote, controls, isUnsent) {
  const { regroup, unsent } = byId("given").dataset;
  const button = (dataset, ...caption) =>
    element("button", { className: "small", dataset: { ...dataset, value: id } }, ...caption);
  const labelButton = (label, place) => {
    if (!isGiven(label)) return [];
    const { title } = controls[place].criterion;
    const answer = controls[place].describe(label);
    const named = [element("small", {}, title), " ", element("strong", {}, answer)];
    return button({ action: "rateAgain", place }, ...(controls.length > 1 ? named : [answer]));
  };
  return element(
    "li",
    {},
    quote,
    ...(isUnsent ? [element("small", { className: "badge" }, unsent)] : []),
    ...(meaning === null ? [] : [button({ action: "groupAgain" }, regroup)]),
    ...labels.flatMap(labelButton),
  );
}
