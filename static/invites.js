// The buttons beside invite links.

for (const button of document.querySelectorAll("[data-copied]")) {
  const link = button.form.querySelector(".link");
  button.addEventListener("click", async () => {
    // Over plain HTTP there is no clipboard, and the link is left selected.
    link.select();
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(link.value);
    button.textContent = button.dataset.copied;
  });
}

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.form.addEventListener("submit", (event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });
}
