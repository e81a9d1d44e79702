// Every page works without this script. It adds local times, live lists, selection and a few keys.

/** How long a live page waits between refreshes, in milliseconds. */
const refreshEvery = 5000;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T[]}
 */
function all(selector, type, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

const language = document.documentElement.lang;
// The reader's own region orders the date, if it is one of the page's language.
const locale = navigator.languages.find((tag) => tag.startsWith(language.slice(0, 2))) ?? language;
const clock = new Intl.DateTimeFormat(locale, { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
const exactClock = new Intl.DateTimeFormat(locale, { dateStyle: "full", timeStyle: "long" });

/** A time that has a title from the server is relative, and keeps its text. @param {ParentNode} within */
function localizeTimes(within) {
  for (const time of all("time", HTMLTimeElement, within)) {
    const date = new Date(time.dateTime);
    if (!time.title) time.textContent = clock.format(date);
    time.title = exactClock.format(date);
  }
}

const picks = () => all('#list input[name="handoff"]', HTMLInputElement);

function showSelection() {
  const [selectAll] = all("#select-all", HTMLInputElement);
  const [label] = all("#selected", HTMLElement);
  const [keep] = all("#keep-selected", HTMLButtonElement);
  if (!selectAll) return;
  const count = picks().filter((box) => box.checked).length;
  selectAll.hidden = false;
  selectAll.checked = count === picks().length;
  selectAll.indeterminate = count > 0 && !selectAll.checked;
  label.textContent = (count ? label.dataset.some?.replace("#", String(count)) : label.dataset.none) ?? "";
  keep.disabled = count === 0;
}

/** The server's last markup of each live part, by id. @type {Map<string, string>} */
const served = new Map(all("[data-live]", HTMLElement).map((part) => [part.id, part.outerHTML]));

/**
 * Replaces a part of the page, and keeps the reader's focus, ticks and place in it.
 * @param {HTMLElement} part
 * @param {HTMLElement} fresh
 */
function replace(part, fresh) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const ticked = new Set(all("input:checked", HTMLInputElement, part).map((box) => box.id));
  const scrolled = new Map(all("[id]", HTMLElement, part).map((element) => [element.id, element.scrollLeft]));
  localizeTimes(fresh);
  part.replaceWith(fresh);
  for (const box of all("input[id]", HTMLInputElement, fresh)) box.checked = ticked.has(box.id);
  for (const element of all("[id]", HTMLElement, fresh)) element.scrollLeft = scrolled.get(element.id) ?? 0;
  showSelection();
  const same = (/** @type {HTMLElement} */ element) =>
    focused?.id ? element.id === focused.id : focused?.hasAttribute("href") && element.getAttribute("href") === focused.getAttribute("href");
  all("[id], [href]", HTMLElement, fresh).find(same)?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30_000) });
  if (response.status >= 500) throw new Error(`status ${response.status}`);
  if (response.redirected || !response.ok) return location.reload(); // signed out, or no longer permitted
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of all("[data-live]", HTMLElement)) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.outerHTML !== served.get(part.id)) {
      served.set(part.id, fresh.outerHTML);
      replace(part, fresh);
    }
  }
}

async function stayCurrent() {
  const [offline] = all("#offline", HTMLElement);
  while (document.querySelector("[data-live]")) {
    await new Promise((resolve) => setTimeout(resolve, refreshEvery));
    if (!document.hidden) offline.hidden = await refresh().then(() => true, () => false);
  }
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "select-all") {
    for (const box of picks()) box.checked = target.checked;
  }
  showSelection();
});

// A second click while the guard is still answering the first does nothing.
document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.method !== "post") return;
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = "true";
});
window.addEventListener("pageshow", () => {
  for (const form of all("form", HTMLFormElement)) form.ariaBusy = null;
  showSelection();
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const typing = target instanceof Element && target.matches('textarea, select, input:not([type="checkbox"])');
  if (target instanceof HTMLTextAreaElement && key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form?.requestSubmit();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "/") {
    const [search] = all('input[type="search"]', HTMLInputElement);
    if (search) event.preventDefault();
    search?.focus();
  } else if (key === "j" || key === "k") {
    const rows = all(".headline", HTMLElement);
    const at = rows.findIndex((row) => row.closest("li")?.contains(document.activeElement));
    rows[key === "j" ? at + 1 : Math.max(at - 1, 0)]?.focus();
  }
});

document.cookie = `guard_zone=${clock.resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax${location.protocol === "https:" ? "; secure" : ""}`;
localizeTimes(document);
showSelection();
[...all("[aria-invalid]", HTMLElement), ...all("#error", HTMLElement)][0]?.focus();
stayCurrent();
