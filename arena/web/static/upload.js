// Two courtesies of the upload form, which works without them.
"use strict";

addEventListener("change", ({ target }) => {
  if (!target.matches("[data-most]")) return;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > target.dataset.most ? target.dataset.tooLarge : "");
  target.reportValidity();
});

// A second click would use up the quota twice.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 5000); // in case the upload is stopped
});
