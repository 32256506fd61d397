// Draws what surrounds the task: saving, refusals, conflicts, progress and waiting.

import { byId, element, showText } from "./dom.js";

const language = document.documentElement.lang;

export function showSaving(state, unsent = 0) {
  for (const each of byId("saving").children) each.hidden = each.dataset.saving !== state;
  byId("unsent").textContent = unsent;
}

export function showRefusal(message) {
  showText("refusal", message);
}

export function showConflicts({ outbox, sheet }, levelName) {
  const describe = ({ label, meaning }) =>
    [label === null ? "–" : levelName(label), meaning && `#${meaning}`].join(" ").trim();
  const lines = Array.from(outbox.conflicts.values(), (stored) =>
    element("li", {}, `${sheet.item(stored.response).text} → ${describe(stored)}`),
  );
  byId("conflicts").replaceChildren(...lines);
  byId("conflict").hidden = lines.length === 0;
}

export function showProgress({ done, total, seconds_left: seconds, recent }) {
  showText("posts-done", total && `${done} / ${total}`, byId("posts-done").parentElement);
  showText("time-left", seconds && duration(seconds), byId("time-left").parentElement);
  const entry = ({ id, post }) =>
    element("button", { dataset: { action: "correct", value: id } }, element("span", {}, post));
  byId("recent").replaceChildren(...recent.map(entry));
  byId("earlier").hidden = recent.length === 0;
}

export function showWait({ retry_at: time, completion_code: code }) {
  const format = { dateStyle: "medium", timeStyle: "short" };
  byId("retry-at").textContent = time ? new Date(time).toLocaleString(language, format) : "";
  showText("code", code, byId("code").parentElement);
}

function duration(seconds) {
  const [amount, unit] = seconds < 5400 ? [Math.ceil(seconds / 60), "minute"] : [seconds / 3600, "hour"];
  const format = { style: "unit", unit, unitDisplay: "short", maximumFractionDigits: 1 };
  return amount.toLocaleString(language, format);
}
