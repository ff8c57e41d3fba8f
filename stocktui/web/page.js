// The terminal measures its cells once, as it opens, so the font has to be there first.
const openTerminal = window.onload;
window.onload = () => document.fonts.load('1em "Roboto Mono"').finally(openTerminal);

// Keys work without a click: in the app once it shows, and on the link once it has closed.
new MutationObserver(() => {
  const state = document.body.classList;
  if (state.contains("-closed")) document.querySelector("#closed a").focus();
  else if (state.contains("-first-byte")) document.querySelector("#terminal textarea").focus();
}).observe(document.body, { attributeFilter: ["class"] });
