// Puts text on the page. Names from the model only ever become text nodes.
const SHRINK = 0.92;
const SMALLEST_FIT = 0.25;
const WHOLE_WORDS_FIT = 0.5; // below this size, a long word is broken

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function write(box, text) {
  if (box.textContent !== text) box.textContent = text;
}

// Long text is wrapped and set smaller until all of it shows. It runs in its own script's direction.
export function writeFitted(box, text) {
  const fittedTo = () => `${text} ${box.clientWidth} ${box.clientHeight}`;
  if (box.fittedTo === fittedTo()) return;
  box.dir = "auto";
  box.replaceChildren(...(text ? [element("span", "", text)] : []));
  for (let fit = 1; fit >= SMALLEST_FIT; fit *= SHRINK) {
    box.style.setProperty("--fit", fit);
    box.classList.toggle("breaks", fit < WHOLE_WORDS_FIT);
    if (box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight) break;
  }
  box.fittedTo = fittedTo();
}
