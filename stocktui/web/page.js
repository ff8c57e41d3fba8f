// The terminal measures its cells once, as it opens, so the font has to be there first.
const openTerminal = window.onload;
window.onload = () => document.fonts.load('1em "Roboto Mono"').finally(openTerminal);

// Keys work without a click: in the app once its socket is open, and on the link once it has closed.
const state = document.body.classList;
new MutationObserver(() => {
  if (state.contains("-closed")) document.querySelector("#closed a").focus();
  else if (state.contains("-loaded")) document.querySelector("#terminal textarea").focus();
}).observe(document.body, { attributeFilter: ["class"] });

// The app asks a terminal for a desktop notification with OSC 9. Here the tab's title says it, until a key.
const title = document.title;
function showAlertInTitle({ data }) {
  const alert = data instanceof ArrayBuffer && /\x1b\]9;(.*?)\x07/.exec(new TextDecoder().decode(data));
  if (alert) document.title = `● ${alert[1].replace("stocktui: ", "")}`;
}

// Keys that are typed before the socket opens are sent after its first message.
const early = [];
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  if (this.readyState !== WebSocket.OPEN) return;
  this.addEventListener("message", showAlertInTitle);
  send.call(this, message);
  for (const key of early.splice(0)) send.call(this, JSON.stringify(["stdin", key]));
};

const CODES = { Enter: "\r", Escape: "\x1b", Backspace: "\x7f", ArrowUp: "\x1b[A", ArrowDown: "\x1b[B" };
document.addEventListener(
  "keydown",
  (event) => {
    document.title = title;
    const code = event.key.length === 1 ? event.key : CODES[event.key];
    if (event.ctrlKey || event.metaKey) {
      // Kept from the terminal, which would send it as a key, Ctrl+V is the browser's paste.
      if (event.key === "v") event.stopPropagation();
    } else if (code && !state.contains("-loaded") && !state.contains("-closed")) {
      early.push(code);
      event.stopPropagation();
      event.preventDefault();
    }
  },
  true,
);
