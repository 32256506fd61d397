// Buttons that copy a link or ask first. Heard at the document, as live pages replace their parts.

document.addEventListener("click", async (event) => {
  const { confirm: question, copied } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (!copied) return;
  const link = event.target.form.querySelector(".link");
  // Over plain HTTP there is no clipboard, and the link is left selected.
  link.select();
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(link.value);
  event.target.textContent = copied;
});
