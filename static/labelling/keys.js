// A key presses the visible button that shows it.

const SAME_AS = { backspace: "z", " ": "n", "?": "h" };

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    // A dialog keeps the focus for a moment after it has closed.
    const target = event.target.closest("dialog:not([open])") ? document.body : event.target;
    if (target.closest("input, textarea, select, dialog")) return;
    // These two belong to a control that has the focus.
    if (["Enter", " "].includes(event.key) && target.closest("button, summary, a")) return;

    const key = keyOf(event);
    const buttons = [...document.querySelectorAll("[data-key]")];
    const button = buttons.find((each) => each.dataset.key === key && !each.closest("[hidden]"));
    if (!button) return;
    event.preventDefault();
    button.click();
  });
}

function keyOf({ key, code }) {
  const typed = key.toLowerCase();
  if (/^([a-z0-9]|enter)$/.test(typed)) return typed;
  // A Chinese input method hides the character, but not which key was pressed.
  return SAME_AS[typed] ?? code.replace(/^(Digit|Numpad|Key)/, "").toLowerCase();
}
