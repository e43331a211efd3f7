// Live updates. They never wipe text being typed, and never move what the pointer is on.
//
// On each event the page fetches itself again. An element with data-live is replaced when it differs. In a
// data-live-list, children are matched by id and data-version, and new ones join one end. A cause's card is such a
// list within a list.

import { current, letSettle } from "./cursor.js";
import { markSkipped } from "./toasts.js";

const SILENCE_MS = 25_000; // The server pings every 10 seconds.

const offline = document.getElementById("offline");
const signedOut = document.getElementById("signed-out"); // Only a team's server has it.
const sources = new WeakMap(); // Each live element's markup as the server sent it.
let stream, watchdog, pointer;
let running = false;
let wanted = false;
let ownRequests = 0;
let requestEpoch = 0;

export async function refresh() {
  wanted = true;
  if (running || ownRequests) return;
  running = true;
  try {
    while (wanted && !ownRequests) {
      wanted = false;
      const started = performance.now();
      await fetchAndMerge();
      // A page that is slow to fetch is fetched less often.
      await new Promise((resolve) => setTimeout(resolve, performance.now() - started));
    }
  } catch {
    offline.hidden = stream?.readyState === EventSource.OPEN;
  } finally {
    running = false;
  }
}

// While the person's own request is under way, a fetched page may be older than its answer.
export function pauseForRequest() {
  ownRequests += 1;
  requestEpoch += 1;
}

export function resumeAfterRequest() {
  ownRequests -= 1;
  refresh();
}

export const showOffline = () => (offline.hidden = signedOut?.hidden === false);

async function fetchAndMerge() {
  const shown = [...document.querySelectorAll('[data-live-list="append"] > :not([data-done], .cause, .culprit)')];
  const decided = [...document.querySelectorAll('[data-live-list="append"] > [data-done]')].slice(-100);
  const ids = [...shown.slice(0, 200), ...decided].map((item) => item.id);
  const epoch = requestEpoch;
  const response = await fetch(location.href, { headers: { "X-Shown": ids.join(" ") } });
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (epoch !== requestEpoch) return;
  document.title = page.title;
  const focused = document.activeElement;
  holdingStill((anchor) => {
    for (const old of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(old.id);
      if (fresh && fresh.outerHTML !== sources.get(old)) replace(old, fresh, anchor);
    }
    for (const list of document.querySelectorAll("[data-live-list]")) {
      mergeList(list, page.getElementById(list.id), anchor);
    }
    markSkipped();
  });
  if (focused.isConnected && focused.closest("[data-editor]")) focused.focus({ preventScroll: true }); // Its card may have moved.
  document.dispatchEvent(new Event("page-changed"));
}

// A cause's lines stay in the order of their files, whichever broke first.
function putInTurn(item, list, order) {
  const later = order.slice(order.indexOf(item.id) + 1).map((id) => document.getElementById(id));
  later.find((other) => other?.parentElement === list)?.before(item);
}

// `fresh` is missing for a cause that has gone.
function mergeList(list, fresh, anchor) {
  const isCause = list.matches(".cause");
  if (!fresh && !isCause) return;
  const items = [...(fresh?.children ?? [])];
  const wantedIds = new Set(items.map((item) => item.id));
  const added = [];
  for (const item of items) {
    const old = document.getElementById(item.id);
    if (!old) added.push(withShownCards(item));
    else if (old.parentElement !== list) {
      if (!old.matches("[data-done]") || !item.matches("[data-done]")) added.push(takenOver(old, item));
    } else if (old.dataset.version !== item.dataset.version) replace(old, item, anchor);
  }
  if (list.dataset.liveList === "append") {
    for (const old of list.querySelectorAll(":scope > :not([data-done], .cause)")) {
      if (isBeingEdited(old)) continue;
      old.toggleAttribute("data-gone", !wantedIds.has(old.id));
      if (wantedIds.has(old.id) || old.matches(".culprit")) continue;
      for (const box of old.querySelectorAll('[name="selected"]')) box.checked = false;
      removeUnlessHolding(old, anchor);
    }
  }
  list[list.dataset.liveList](...added.filter((item) => !item.matches("[data-leads]")));
  list.prepend(...added.filter((item) => item.matches("[data-leads]")));
  if (isCause) [...added].reverse().forEach((item) => putInTurn(item, list, [...wantedIds]));
  added.forEach((item) => htmx.process(item));
  if (!fresh && !list.querySelector(".card")) removeUnlessHolding(list, anchor);
}

// It leaves a blank in its place only where removing it would move what the pointer is on.
function removeUnlessHolding(item, anchor) {
  const position = anchor && item.compareDocumentPosition(anchor);
  if (!anchor || position & Node.DOCUMENT_POSITION_PRECEDING) item.remove();
}

// A finding moves to another card when its cause changes, as when the change is committed.
function takenOver(old, fresh) {
  old.remove();
  return isBeingEdited(old) ? old : fresh;
}

function withShownCards(cause) {
  for (const card of cause.querySelectorAll(":scope > .card[id]")) {
    const old = document.getElementById(card.id);
    if (old && takenOver(old, card) === old) card.replaceWith(old);
  }
  return cause;
}

const revisionOf = (card) => card.querySelector('[name="revision"]')?.value;
const isBeingEdited = (element) => element.querySelector("[data-editor]:not([hidden])");

function replace(old, fresh, anchor) {
  if (isBeingEdited(old)) return; // It catches up when the editor closes.
  sources.set(fresh, fresh.outerHTML);
  const isBelow = anchor && old.compareDocumentPosition(anchor) & Node.DOCUMENT_POSITION_FOLLOWING;
  if (old.matches("[data-item]")) {
    if (anchor === old || isBelow) fresh.style.minHeight = `${old.offsetHeight}px`;
    if (revisionOf(fresh) !== revisionOf(old)) letSettle(fresh);
    const box = fresh.querySelector('[name="selected"]');
    const oldBox = old.querySelector('[name="selected"]');
    if (box && oldBox?.value === box.value) box.checked = oldBox.checked;
  }
  for (const fold of old.querySelectorAll("details[id][open]")) fresh.querySelector(`#${CSS.escape(fold.id)}`)?.toggleAttribute("open", true);
  const focused = old.contains(document.activeElement) ? document.activeElement.closest("[id]").id : null;
  old.replaceWith(fresh);
  htmx.process(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// Run `change`, then scroll so that the item under the pointer, or being typed in, is where it was.
function holdingStill(change) {
  const hovered = pointer && document.elementFromPoint(pointer.x, pointer.y)?.closest("main [data-item]");
  const typing = document.querySelector("main [data-editor]:not([hidden])")?.closest("[id]");
  const anchor = hovered ?? typing ?? (scrollY > 0 ? firstInView() : null);
  const top = anchor?.getBoundingClientRect().top;
  change(anchor);
  const drift = anchor && document.getElementById(anchor.id)?.getBoundingClientRect().top - top;
  if (!drift) return;
  const target = scrollY + drift;
  if (target > 0) document.body.style.minHeight = `${target + innerHeight}px`;
  scrollTo(0, target);
}

function firstInView() {
  const inView = (item) => item?.offsetHeight && item.getBoundingClientRect().top >= 0 && item.getBoundingClientRect().top < innerHeight;
  return [current(), ...document.querySelectorAll("main [data-item]")].find(inView);
}

function connect() {
  disconnect();
  stream = new EventSource("/events");
  const heard = () => {
    offline.hidden = true;
    if (signedOut) signedOut.hidden = true;
    clearTimeout(watchdog);
    watchdog = setTimeout(() => lost(0), SILENCE_MS);
  };
  stream.addEventListener("ping", heard);
  stream.addEventListener("change", () => {
    heard();
    document.body.dataset.connected = "";
    refresh();
  });
  stream.addEventListener("error", () => {
    if (signedOut && stream.readyState === EventSource.CLOSED) askWhyRefused();
    lost(1500);
  });
}

// A stream does not tell the status with which it was refused.
async function askWhyRefused() {
  const response = await fetch("/events").catch(() => null);
  response?.body?.cancel();
  signedOut.hidden = response?.status !== 401;
  if (!signedOut.hidden) lost(SILENCE_MS); // Only signing in again, in another tab, would change the answer.
}

function lost(delay) {
  showOffline();
  disconnect();
  watchdog = setTimeout(connect, delay);
}

function disconnect() {
  stream?.close();
  clearTimeout(watchdog);
}

export function startLiveUpdates() {
  for (const element of document.querySelectorAll("[data-live]")) sources.set(element, element.outerHTML);
  addEventListener("pointermove", (event) => (pointer = { x: event.clientX, y: event.clientY }), { passive: true });
  document.documentElement.addEventListener("pointerleave", () => (pointer = null));
  // Browsers allow six connections to a server, so a hidden tab gives its stream up.
  document.addEventListener("visibilitychange", () => (document.hidden ? disconnect() : connect()));
  addEventListener("pagehide", disconnect);
  addEventListener("pageshow", (event) => event.persisted && connect());
  if (!document.hidden) connect();
}
