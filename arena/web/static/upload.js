// Two courtesies of the upload form, which works without them.
"use strict";

addEventListener("change", ({ target }) => {
  if (!target.matches("[data-most]")) return;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > target.dataset.most ? target.dataset.tooLarge : "");
  target.reportValidity();
});

// The same input takes files or a folder, so that only the last choice is sent.
addEventListener("click", ({ target, isTrusted }) => {
  if (target.matches("[data-most]") && isTrusted) target.webkitdirectory = false;
  if (!target.matches("[data-folder]")) return;
  const input = target.form.querySelector("[data-most]");
  input.webkitdirectory = true;
  input.click();
});
