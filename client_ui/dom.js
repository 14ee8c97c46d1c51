/** Builds elements. Strings only ever become text nodes, so stored text cannot become markup. */

/** @typedef {Node | string | null | undefined | false | 0} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

const ATTRIBUTE = /^(aria-.*|data-.*|class|role|list)$/;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (ATTRIBUTE.test(name)) element.setAttribute(name, String(value));
    else Reflect.set(element, name, value);
  }
  return element;
}

/**
 * Replaces the children, leaving out the empty ones.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => (child ? [child] : [])));
}

/**
 * Whether a key belongs to an input method. Safari ends the composition before it sends the
 * Enter that confirmed it, and marks that key only with the code 229.
 * @param {KeyboardEvent} event
 */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/**
 * @param {string} name a file in `styles/`
 * @returns {Promise<unknown>} settles once the styles apply
 */
export function loadStyles(name) {
  const href = new URL(`styles/${name}`, import.meta.url).href;
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${href} did not load.`));
    document.head.append(h("link", { rel: "stylesheet", href, onload, onerror }));
  });
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
