// Keeps the parts that have `data-live` up to date. The page works without it, but for that.
"use strict";

const INTERVAL = 3000;
const parts = () => document.querySelectorAll("[data-live]");
const served = new Map([...parts()].map((part) => [part.id, part.innerHTML]));
let isPressing = false;

// A button that is replaced under the pointer loses its click, and a selection is lost with its text.
function isInUse(part) {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && selection.containsNode(part, true);
  return isPressing || isSelected || part.querySelector("select:focus");
}

function replace(part, fresh) {
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  const old = [...part.querySelectorAll("details[id], select[id]")];
  served.set(part.id, fresh.innerHTML);
  part.replaceChildren(...fresh.childNodes);
  for (const each of old) {
    const state = each.matches("select") ? "value" : "open";
    const twin = document.getElementById(each.id);
    if (twin) twin[state] = each[state];
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(20000) }).catch(() => null);
  const text = response?.ok && (await response.text().catch(() => null));
  const isSignedOut = response?.status === 401;
  document.getElementById("signed-out").hidden = !isSignedOut;
  document.getElementById("offline").hidden = Boolean(text) || isSignedOut;
  if (!text) return;
  const page = new DOMParser().parseFromString(text, "text/html");
  for (const part of parts()) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.innerHTML !== served.get(part.id) && !isInUse(part)) replace(part, fresh);
  }
}

// The slower the answer, the longer the pause, so that open pages cannot keep a busy hub busy.
async function keepRefreshing() {
  const start = performance.now();
  if (!document.hidden) await refresh();
  setTimeout(keepRefreshing, Math.min(30000, INTERVAL + 10 * (performance.now() - start)));
}

if (served.size) {
  addEventListener("pointerdown", (event) => (isPressing = event.button === 0));
  for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => (isPressing = false));
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  setTimeout(keepRefreshing, INTERVAL);
}
