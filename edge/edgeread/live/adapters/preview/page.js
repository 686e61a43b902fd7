// Recognised text reaches the page only through textContent, so it can never be markup.
const TOKEN = new URLSearchParams(location.search).get("token");
const PAUSE_MS = 250; // between pictures, so that a Pi has time left to read
const RETRY_MS = 2000;
const SIDES = ["left", "top", "right", "bottom"];
const KEY_STEP = 0.5; // percent of the picture
const LEAST_SIDE = 1;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TURNS = { ",": -1, ".": 1 };

const $ = (id) => document.getElementById(id);
const editors = [];
let chosen = null;
let size = [100, 100];
let lastEvent = 0;
let sending = Promise.resolve(true);

function call(path, method = "GET", body = undefined) {
  return fetch(`${path}?token=${TOKEN}`, { method, body: JSON.stringify(body) });
}

function shape(name, attributes) {
  return update(document.createElementNS("http://www.w3.org/2000/svg", name), attributes);
}

function update(element, attributes) {
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

// A screen reader speaks a live element again whenever it is written to.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const rounded = (value, places) => Number(value.toFixed(places));

// One region: its form, which holds its settings, and its box on the picture.
class Editor {
  constructor(region) {
    this.form = $("region").content.firstElementChild.cloneNode(true);
    this.fields = this.form.elements;
    this.rules = [...this.form.querySelectorAll("[data-rule]")];
    this.rect = shape("rect", { tabindex: 0, role: "application", "aria-describedby": "help" });
    this.fill(region);
    this.form.addEventListener("input", () => this.draw());
    this.form.addEventListener("change", send);
    this.form.querySelector(".remove").addEventListener("click", () => this.remove());
    this.rect.addEventListener("keydown", (event) => this.press(event));
    for (const part of [this.form, this.rect]) part.addEventListener("focusin", () => choose(this));
    $("regions").append(this.form);
    $("boxes").append(this.rect);
    editors.push(this);
    choose(this);
  }

  fill(region) {
    this.fields.name.value = region.name;
    this.fields.characters.value = region.characters ?? "";
    this.fields.angle.value = region.angle ?? 0;
    this.fields.number.checked = "number" in region;
    for (const input of this.rules) {
      const value = region.number?.[input.name];
      if (input.type === "checkbox") input.checked = Boolean(value);
      else input.value = value ?? "";
    }
    this.box = region.box.map((share) => 100 * share);
  }

  get name() { return this.fields.name.value; }
  get angle() { return this.fields.number.checked ? Number(this.fields.angle.value) : 0; }
  get box() { return SIDES.map((side) => Number(this.fields[side].value)); }

  set box(sides) {
    SIDES.forEach((side, n) => { this.fields[side].value = rounded(sides[n], 4); });
    this.draw();
  }

  get region() {
    const region = { name: this.name, box: this.box.map((side) => rounded(side / 100, 6)) };
    if (!this.fields.number.checked) {
      return { ...region, characters: this.fields.characters.value || undefined };
    }
    const number = {};
    for (const input of this.rules) {
      if (input.type === "checkbox") number[input.name] = input.checked;
      else if (input.value) number[input.name] = input.type === "number" ? Number(input.value) : input.value;
    }
    return { ...region, angle: this.angle, number };
  }

  draw() {
    const [left, top, right, bottom] = this.box.map((side, n) => side * size[n % 2] / 100);
    update(this.rect, {
      x: left, y: top, width: Math.max(right - left, 0), height: Math.max(bottom - top, 0),
      transform: `rotate(${this.angle} ${(left + right) / 2} ${(top + bottom) / 2})`,
      "aria-label": `Box of ${this.name}`,
    });
    write(this.form.querySelector("legend"), `Region ${this.name}`);
    this.form.querySelector(".for-number").hidden = !this.fields.number.checked;
    this.form.querySelector(".for-text").hidden = this.fields.number.checked;
  }

  move(from, across, down) {
    const steps = [clamp(across, -from[0], 100 - from[2]), clamp(down, -from[1], 100 - from[3])];
    this.box = from.map((side, n) => rounded(side + steps[n % 2], 1));
  }

  press(event) {
    const [left, top, right, bottom] = this.box;
    const [across, down] = (ARROWS[event.key] ?? [0, 0]).map((sign) => sign * KEY_STEP);
    if (event.key in TURNS) {
      this.fields.angle.value = clamp(this.angle + TURNS[event.key], -180, 180);
      this.draw();
    } else if (!(event.key in ARROWS)) {
      return;
    } else if (event.shiftKey) {
      this.box = [left, top, clamp(right + across, left + LEAST_SIDE, 100), clamp(bottom + down, top + LEAST_SIDE, 100)];
    } else {
      this.move(this.box, across, down);
    }
    event.preventDefault();
    send();
  }

  show(state) {
    const event = this.fields.number.checked ? state.values[this.name] : undefined;
    const text = state.events.findLast((each) => each.region === this.name && each.event === "text");
    let shown = this.fields.number.checked ? "Reading…" : text?.text ?? "No text yet";
    if (event) shown = event.value === null ? `No value: ${event.reason}` : `${event.text} ${this.fields.unit.value}`;
    write(this.form.querySelector("output"), shown.trim());
  }

  remove() {
    editors.splice(editors.indexOf(this), 1);
    this.form.remove();
    this.rect.remove();
    choose(editors.at(-1) ?? null);
    $("add").focus();
    send();
  }
}

function choose(editor) {
  chosen = editor;
  for (const each of editors) {
    for (const part of [each.form, each.rect]) part.classList.toggle("chosen", each === editor);
  }
}

function addRegion(box) {
  let name = "meter";
  for (let n = 2; editors.some((editor) => editor.name === name); n++) name = `meter${n}`;
  return new Editor({ name, box, number: {} });
}

// Changes go one after another, so that the last one made is the one that stays.
function send() {
  sending = sending.then(async () => {
    const response = await call("regions", "PUT", editors.map((editor) => editor.region));
    const answer = await response.json();
    write($("message"), answer.message ?? (answer.saved ? "" : "Not saved yet."));
    $("offer").hidden = true;
    return response.ok;
  }).catch(() => false);
}

async function save() {
  send();
  if (!(await sending)) return;
  const answer = await (await call("save", "POST")).json();
  write($("message"), answer.message);
  $("offer").hidden = answer.text === undefined;
  $("offer").querySelector("textarea").value = answer.text ?? "";
}

function pointOf(event) {
  const frame = $("overlay").getBoundingClientRect();
  const shares = [(event.clientX - frame.x) / frame.width, (event.clientY - frame.y) / frame.height];
  return shares.map((share) => rounded(100 * clamp(share, 0, 1), 1));
}

function startDrag(down) {
  const overlay = $("overlay");
  const held = editors.find((editor) => editor.rect === down.target);
  const [x0, y0] = pointOf(down);
  const from = held?.box;
  if (held) choose(held);
  overlay.setPointerCapture(down.pointerId);
  overlay.onpointermove = (event) => {
    const [x, y] = pointOf(event);
    if (held) {
      held.move(from, x - x0, y - y0);
    } else if (Math.min(Math.abs(x - x0), Math.abs(y - y0)) >= LEAST_SIDE) {
      const box = [Math.min(x, x0), Math.min(y, y0), Math.max(x, x0), Math.max(y, y0)];
      (chosen ?? addRegion([0, 0, 1, 1])).box = box;
    }
  };
  overlay.onlostpointercapture = () => {
    overlay.onpointermove = null;
    send();
  };
}

function showLines(lines) {
  const height = size[0] / 32;
  $("lines").replaceChildren(...lines.flatMap(({ text, box }) => {
    const label = shape("text", { x: box[0][0], y: Math.max(box[0][1] - height / 3, height), "font-size": height });
    label.textContent = text;
    return [shape("polygon", { points: box.join(" ") }), label];
  }));
  write($("in-view"), lines.map((line) => line.text).join("; ") || "nothing");
}

function showEvents(events) {
  for (const event of events.filter((each) => each.number > lastEvent)) {
    const item = document.createElement("li");
    const subject = [event.event, event.region].filter(Boolean).join(" ");
    item.textContent = `${Math.round(event.time)} s, ${subject}: ${event.text || event.message || event.reason}`;
    $("events").prepend(item);
    lastEvent = event.number;
  }
  while ($("events").children.length > events.length) $("events").lastChild.remove();
}

async function refresh() {
  const state = await (await call("state")).json();
  if (state.size) {
    size = state.size;
    update($("overlay"), { viewBox: `0 0 ${size[0]} ${size[1]}` });
    for (const [name, percent] of Object.entries(state.quality)) {
      $(name).value = percent;
      write($(name).previousElementSibling, `${percent}%`);
    }
    const previous = $("picture").src;
    $("picture").src = URL.createObjectURL(await (await call("picture")).blob());
    URL.revokeObjectURL(previous);
  }
  showLines(state.lines);
  showEvents(state.events);
  for (const editor of editors) {
    editor.draw();
    editor.show(state);
  }
}

async function watch() {
  let pause = PAUSE_MS;
  try {
    if (!document.hidden) await refresh();
    write($("connection"), "");
  } catch {
    write($("connection"), "No answer from edgeread. If it was started again, open its new address.");
    pause = RETRY_MS;
  }
  setTimeout(watch, pause);
}

$("overlay").addEventListener("pointerdown", startDrag);
$("save").addEventListener("click", save);
$("add").addEventListener("click", () => {
  addRegion([0.25, 0.35, 0.75, 0.65]).fields.name.focus();
  send();
});
for (const button of $("commands").children) {
  button.addEventListener("click", () => call("command", "POST", button.value));
}
for (const region of (await (await call("regions")).json()).regions) new Editor(region);
watch();
