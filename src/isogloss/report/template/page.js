"use strict";
// Lists the rows behind whatever is clicked, and plays them. Users' text only ever enters the page as text.

const data = JSON.parse(document.getElementById("data").textContent);
const [drawer, player, notice, more] = ["drawer", "player", "notice", "more"].map((id) => document.getElementById(id));
const ROWS_AT_ONCE = 100;
const REACH_PIXELS = 12;

let playing = null; // { button, end }
let listed = null; // { sheet, rows, opener }

function element(tag, properties = {}, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function stop() {
  player.pause();
  playing?.button.classList.remove("playing");
  playing = null;
  notice.textContent = "";
}

function play(button) {
  const wasPlaying = playing?.button === button;
  stop();
  if (wasPlaying) return;
  const [file, start, end] = data.sounds[button.dataset.sound];
  const clip = data.clips[button.dataset.sound];
  const attempt = (playing = { button, end: clip ? null : end });
  player.src = clip ? `data:audio/mpeg;base64,${clip}` : `${data.files[file]}#t=${start.toFixed(3)}`;
  button.classList.add("playing");
  player.play().then(
    () => stopAtEnd(attempt),
    () => {
      if (playing !== attempt) return;
      stop();
      notice.textContent =
        `Cannot play ${data.files[file]}: it is not there, or this browser does not read its format. ` +
        "A report made with --audio carries clips of some rows with it.";
    },
  );
}

// The browser's own time updates come four times a second, by when the next token would have begun.
function stopAtEnd(attempt) {
  if (playing !== attempt || attempt.end === null) return;
  if (player.currentTime >= attempt.end) stop();
  else setTimeout(stopAtEnd, 5, attempt);
}

function playButton(sound) {
  if (sound === null) return "";
  const button = element("button", { className: "play", ariaLabel: "Play" });
  button.dataset.sound = sound;
  return markEmbedded(button);
}

function markEmbedded(button) {
  if (button.dataset.sound in data.clips) {
    button.classList.add("embedded");
    button.title = "This clip is in the page";
  }
  return button;
}

function showMore() {
  const body = drawer.querySelector("tbody");
  const { sheet, rows } = listed;
  for (const row of rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE)) {
    const cells = [playButton(sheet.sounds[row]), ...sheet.columns.map((column) => column[row])];
    body.append(element("tr", {}, cells.map((cell) => element("td", {}, [cell]))));
  }
  more.hidden = body.rows.length === rows.length;
}

function list(sheet, rows, title, opener) {
  close();
  listed = { sheet, rows, opener };
  opener.classList.add("chosen");
  const count = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"}`;
  drawer.querySelector("h2").replaceChildren(title, " ", element("small", {}, [count]));
  const headings = ["", ...sheet.headings].map((heading) => element("th", { scope: "col" }, [heading]));
  drawer.querySelector("thead").replaceChildren(element("tr", {}, headings));
  drawer.querySelector("tbody").replaceChildren();
  showMore();
  drawer.hidden = false;
  drawer.querySelector(".scroll").scrollTo(0, 0);
  drawer.focus({ preventScroll: true });
}

function close() {
  stop();
  drawer.hidden = true;
  document.querySelector(".ring")?.remove();
  listed?.opener.classList.remove("chosen");
  listed?.opener.focus({ preventScroll: true });
  listed = null;
}

function listPoints(picture, event) {
  const sheet = data.sheets[picture.dataset.sheet];
  const box = picture.getBoundingClientRect();
  const distances = sheet.places.map(([x, y]) =>
    Math.hypot(box.left + x * box.width - event.clientX, box.top + y * box.height - event.clientY),
  );
  const rows = [...distances.keys()].filter((row) => distances[row] <= REACH_PIXELS);
  if (!rows.length) return;
  rows.sort((one, other) => distances[one] - distances[other]);
  list(sheet, rows, `${picture.alt}, the nearest first`, picture);
  const [x, y] = sheet.places[rows[0]];
  picture.after(element("span", { className: "ring", style: `left:${100 * x}%;top:${100 * y}%` }));
  const nearest = drawer.querySelector("tbody tr:first-child .play");
  if (nearest) play(nearest);
}

document.addEventListener("click", (event) => {
  const target = event.target;
  if (target.dataset.sound) play(target);
  else if (target.dataset.sheet) listPoints(target, event);
  else if (target.dataset.pick) {
    const pick = data.picks[target.dataset.pick];
    list(data.sheets[pick.sheet], pick.rows, pick.title, target);
  } else if (target === more) showMore();
  else if (target.matches(".unfold")) {
    target.closest("figure").classList.replace("folded", "unfolded");
    target.remove();
  } else if (target.id === "close") close();
  else if (target === notice) stop();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && close());
player.addEventListener("ended", stop);
document.querySelectorAll(".play").forEach(markEmbedded);
