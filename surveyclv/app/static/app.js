// Sends each change as it is made, and shows what the server then has. No figure is worked out here.
const $ = (selector) => document.querySelector(selector);
let sending = Promise.resolve(), latest = 0, isPressed = false;

function show(bar, words) {
  bar.hidden = !words;
  bar.querySelector("span").textContent = words ?? "";
}

// Changes reach the server in order, and before any move to another step.
function post(address, fields, files = []) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  for (const file of files) body.append("file", file);
  const sent = sending.then(() => checked(fetch(address, { method: "POST", body })));
  sending = sent.catch(() => {});
  return sent;
}

async function checked(request) {
  const response = await request.catch(() => {
    throw new Error("surveyclv is no longer running. Start it again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// Asks until the work is done. Gives nothing if something newer has been asked for since.
async function onceDone(address) {
  const mine = ++latest, began = Date.now();
  document.body.classList.add("busy");
  try {
    while (true) {
      const response = await checked(fetch(address));
      if (mine !== latest) return;
      if (response.status !== 202) return response;
      show($("#progress"), `${response.headers.get("X-Step")}… ${Math.round((Date.now() - began) / 1000)} s`);
    }
  } finally {
    if (mine === latest) rest();
  }
}

function rest() {
  show($("#progress"), null);
  document.body.classList.remove("busy");
}

async function refresh() {
  const response = await onceDone(location.href), mine = latest;
  if (!response) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  while (isPressed) await new Promise((done) => setTimeout(done, 30));
  if (mine !== latest) return;
  const focused = document.activeElement;
  morph($("#page"), page.querySelector("#page"));
  if (!focused.isConnected) (document.getElementById(focused.id) ?? $(".question button") ?? $("main")).focus();
}

// Changes only what differs, so that focus, scrolling and half-typed text stay where they are.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id || !old.attributes) return old.replaceWith(fresh);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else if (name !== "open") old.removeAttribute(name);
  }
  const value = fresh.value, olds = [...old.childNodes], freshes = [...fresh.childNodes];
  freshes.forEach((child, place) => (olds[place] ? morph(olds[place], child) : old.append(child)));
  for (const child of olds.slice(freshes.length)) child.remove();
  if (old.matches("select") || (old.matches("input") && old !== document.activeElement)) old.value = value;
}

async function upload(slot, files) {
  const { mostUpload, tooLarge } = document.body.dataset;
  if (files.reduce((size, file) => size + file.size, 0) > mostUpload) throw new Error(tooLarge);
  if (!files.length) return;
  show($("#progress"), "Copying the file…");
  await post("upload", { slot }, files).finally(rest);
  await refresh();
}

async function download(address) {
  await sending;
  const response = await onceDone(address);
  if (!response) return;
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
}

function on(type, handle) {
  addEventListener(type, (event) => handle(event, event.target)?.catch((error) => show($("#trouble"), error.message)));
}

on("change", async (_, control) => {
  show($("#trouble"), null);
  if (control.type === "file") {
    const files = [...control.files];
    control.value = "";
    return upload(control.closest(".zone").dataset.slot, files);
  }
  if (control.type === "date" && control.value.startsWith("0")) return; // Its year is half typed.
  await post("answer", { key: control.dataset.key, value: control.value });
  await refresh();
});

on("click", async (event, target) => {
  const control = target.closest("a, button");
  if (!control || "within" in control.dataset || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show($("#trouble"), null);
  if (control.id === "cancel") {
    latest++;
    await post("cancel", {});
    rest();
    if ($("main").dataset.step) location.href = location.pathname.endsWith("result") ? "business" : "files";
  } else if (control.dataset.post) {
    const { post: address, then, confirm: question, ...fields } = control.dataset;
    if (question && !confirm(question)) return;
    await post(address, fields);
    if (then) location.href = then;
    else await refresh();
  } else if ("download" in control.dataset) {
    await download(control.href);
  } else if (control.href) {
    await sending;
    location.href = control.href;
  }
});

for (const type of ["dragover", "dragleave", "drop"]) {
  on(type, async (event, target) => {
    event.preventDefault(); // A file dropped beside a zone would replace the page.
    const zone = target.closest?.(".zone");
    zone?.classList.toggle("over", type === "dragover");
    if (zone && type === "drop") await upload(zone.dataset.slot, [...event.dataTransfer.files]);
  });
}
for (const type of ["pointerdown", "pointerup", "pointercancel", "change", "contextmenu"]) {
  addEventListener(type, (event) => (isPressed = type === "pointerdown" && !event.target.closest("select")), true);
}
// Text that is still being typed survives a reload too.
addEventListener("beforeunload", () => {
  const { dataset, value, defaultValue } = document.activeElement;
  if (dataset.key && defaultValue !== undefined && value !== defaultValue) {
    navigator.sendBeacon("answer", new URLSearchParams({ key: dataset.key, value }));
  }
});
on("DOMContentLoaded", async () => {
  if (!$("main").dataset.step) return;
  show($("#progress"), `${$("main").dataset.step}…`);
  await refresh();
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
});
