// On a phone, a refused form comes back at its top, with the reason out of sight.
"use strict";

{
  const error = document.querySelector("main .error[role=alert]:not([hidden])");
  const field = error?.closest(".field")?.querySelector("input, select, textarea");
  field?.focus({ preventScroll: true });
  error?.scrollIntoView({ block: "center" });
}
