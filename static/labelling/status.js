// Draws what surrounds the task: saving, refusals, conflicts, progress and waiting.

import { isAsked } from "./answers.js";
import { byId, element, showText } from "./dom.js";

const LEAVE_MILLISECONDS = 3000;

const language = document.documentElement.lang;

let leaving;

export function showSaving(state, unsent = 0) {
  for (const each of byId("saving").children) each.hidden = each.dataset.saving !== state;
  byId("unsent").textContent = unsent;
}

export function showRefusal(message, { canGoOn, outbox } = {}) {
  showText("reason", message, byId("refusal"));
  byId("reload").hidden = canGoOn;
  byId("discard").hidden = !(canGoOn && outbox);
}

export function showConflicts({ outbox, answers, controls, task: { layout } }) {
  const describeOne = (label, place) => {
    if (!isAsked(label)) return [];
    const name = controls.length > 1 ? `${controls[place].criterion.title}: ` : "";
    return name + (label === null ? "–" : controls[place].describe(label));
  };
  const describe = (stored) =>
    answers.labelsIn(stored).flatMap(describeOne).join(" · ") +
    (stored.meaning ? ` #${stored.meaning}` : "");
  const lines = Array.from(outbox.conflicts.values(), (stored) =>
    element("li", {}, layout.quote(answers.item(stored.response)), ` → ${describe(stored)}`),
  );
  byId("conflicts").replaceChildren(...lines);
  byId("conflict").hidden = lines.length === 0;
}

export function showProgress({ done, total, seconds_left: seconds, recent }) {
  showText("posts-done", total && `${done} / ${total}`, byId("posts-done").parentElement);
  showText("time-left", seconds && duration(seconds), byId("time-left").parentElement);
  const mark = () => element("small", { className: "badge" }, byId("recent").dataset.skipped);
  const entry = ({ id, post, skipped }) =>
    element(
      "button",
      { dataset: { action: skipped ? "undoSkip" : "correct", value: id } },
      element("span", { className: "clamped" }, post),
      ...(skipped ? [mark()] : []),
    );
  byId("recent").replaceChildren(...recent.map(entry));
  byId("earlier").hidden = recent.length === 0;
}

export function showWait({ retry_at: time, completion_code: code, completion_url: url, detail }) {
  const format = { dateStyle: "medium", timeStyle: "short" };
  byId("retry-at").textContent = time ? new Date(time).toLocaleString(language, format) : "";
  showText("code", code, byId("code").parentElement);
  showText("no-code", detail);
  byId("completion-link").href = url ?? "";
  byId("completion-link").parentElement.hidden = !url;
  if (url) leaveOnce(url);
}

/** After a moment to read the code. Someone who comes back to the page may stay. */
function leaveOnce(url) {
  const key = `rejoinder:left:${location.pathname}`;
  if (sessionStorage.getItem(key)) return;
  sessionStorage.setItem(key, "yes");
  leaving = setTimeout(() => location.assign(url), LEAVE_MILLISECONDS);
}

/** Someone who goes back to a task is not taken away from it. */
export function stay() {
  clearTimeout(leaving);
}

function duration(seconds) {
  const [amount, unit] =
    seconds < 5400 ? [Math.ceil(seconds / 60), "minute"] : [seconds / 3600, "hour"];
  const format = { style: "unit", unit, unitDisplay: "short", maximumFractionDigits: 1 };
  return amount.toLocaleString(language, format);
}
