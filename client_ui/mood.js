/**
 * Finds the mood block in a reply. The twin of `lan_memory/mood/pool.py` and `reply.py`: the
 * tests hold both to the same results, so change them together.
 *
 * Wherever a line could be mood or answer, it is answer: showing a little mood costs less than
 * hiding a little of the reply.
 */

/** @typedef {{vibe: string, sparks: string[], reflections: string[], will: string[]}} Mood */
/** @typedef {{pool: string | null, value: string, bulleted: boolean}} Line */
/** @typedef {[number, number]} Span */

// Spelled out, because Python and JavaScript disagree on what white space is.
const BLANK = " \t\r\n\u00a0\u3000\ufeff";
const SPACE = String.raw` \t\n\r\f\v`;
// Each opening tag may scan the rest of the reply, so later ones are left as text.
const MAX_TAGS = 64;
const MAX_BLOCK_LINES = 500;
// A line that is still arriving may yet become a label or a tag while it is this short.
const UNDECIDED_CHARS = 24;

/** @type {Record<string, string>} */
const POOL_OF = {
  vibe: "vibe",
  氛围: "vibe",
  spark: "sparks",
  sparks: "sparks",
  火花: "sparks",
  联想: "sparks",
  reflection: "reflections",
  reflections: "reflections",
  反思: "reflections",
  will: "will",
  意志: "will",
  意愿: "will",
};
const NAMES = Object.keys(POOL_OF).join("|");
const NAME = String.raw`[*_【\[]{0,3}(${NAMES})(?: ?[(（][^()（）\n]{1,20}[)）])?[*_】\]]{0,3}`;
const COLON = String.raw` ?[:：](?:[*_]{2,3}(?=[${SPACE}]|$|[^ -~]))?`;
const LABEL = new RegExp(`^(?:#{1,6} *)?${NAME}(?:${COLON}|$)`, "i");
const LATER_LABEL = new RegExp(`(?<![a-z0-9*_])${NAME}${COLON}`, "gi");
const BULLET = /^(?:[-*+–](?: +|$)|[•·・] *|-(?![-\d])|\d{1,2}(?:[.)] +|[、．）] *|\.(?=[^ -~])))/;

const FENCE =
  /(?<![^\n])[ \t>*+\d.)-]{0,12}(?<fence>`{3,}(?!`)|~{3,}(?!~))[^`\n]*\n[\s\S]*?(?:(?<![^\n])[ \t>]*\k<fence>[`~]*[ \t\r]*(?![^\n])|$)/
    .source;
const INLINE_CODE = /(?<!`)(?<ticks>`+)(?!`)[^\n]*?(?<!`)\k<ticks>(?!`)/.source;
const OPENER = /(?<opener><mood(?: [^<>/\n]{0,80})?>)/.source;
const CLOSER = /(?<closer>< ?[/\\] ?mood ?>|<mood ?\/>|\[\/mood\]|<\/mood(?=\r?\n))/.source;
const CODE_OR_OPENER = `${FENCE}|${INLINE_CODE}|${OPENER}`;
const FENCE_OR_TAG = new RegExp(`${FENCE}|${OPENER}|${CLOSER}`, "gi");
const ANY_TAG = new RegExp(String.raw`<(/?)([^${SPACE}<>/]{0,20})[^<>\n]{0,80}>`, "g");
const MID_SENTENCE = /[a-z0-9\u4e00-\u9fff`'"“‘「(（,，:：\\]/i;
const HALF_TAG = /<\/?(?:m(?:o(?:od?)?)?)?$/i;

/**
 * The reply without its mood block, trimmed, and the mood if there was one. With `streaming`,
 * the reply is unfinished: what may yet become a block is held back.
 * @param {string} reply
 * @param {{streaming?: boolean}} [options]
 * @returns {{text: string, mood: Mood | null}}
 */
export function parseReply(reply, { streaming = false } = {}) {
  const tokens = new RegExp(CODE_OR_OPENER, "gi");
  let text = "";
  /** @type {Mood | null} */
  let mood = null;
  for (let tags = 0, token; tags < MAX_TAGS && (token = tokens.exec(reply));) {
    if (!token.groups?.opener) continue;
    tags += 1;
    const before = join(text, reply.slice(0, token.index));
    const rest = reply.slice(tokens.lastIndex);
    const block = isMention(before, rest) ? null : takeBlock(rest, !before, streaming);
    if (!block) continue;
    text = trimEnd(before);
    mood = parseMood(block[0]) ?? mood;
    reply = block[1];
    tokens.lastIndex = 0;
  }
  text = join(text, reply);
  return { text: trim(streaming ? text.replace(HALF_TAG, "") : text), mood };
}

/**
 * Reads the inside of a block. Text before any label stands in for a missing Vibe.
 * @param {string} body
 * @returns {Mood | null} null for a block that says nothing
 */
function parseMood(body) {
  body = trim(body);
  /** @type {Record<string, string[]>} */
  const pools = { "": [], vibe: [], sparks: [], reflections: [], will: [] };
  let current = "";
  for (const line of readLines(body.includes("\n") ? body.split("\n") : splitAtLabels(body))) {
    current = line.pool ?? current;
    if (line.value) pools[current].push(line.value);
  }
  if (Object.values(pools).every((pool) => !pool.length)) return null;
  const { sparks, reflections, will } = pools;
  return { vibe: pools.vibe[0] ?? pools[""][0] ?? "", sparks, reflections, will };
}

/**
 * `- Will: …` is an item of the pool above it, unless all the labels have bullets.
 * @param {string[]} texts
 * @returns {Line[]}
 */
function readLines(texts) {
  /** @type {boolean | undefined} */
  let labelsBulleted;
  return texts.map((text) => {
    const { bare, bulleted } = withoutBullet(text);
    const label = LABEL.exec(bare);
    if (label) labelsBulleted ??= bulleted;
    if (!label || (bulleted && !labelsBulleted)) return { pool: null, value: bare, bulleted };
    const value = withoutBullet(bare.slice(label[0].length)).bare;
    return { pool: POOL_OF[label[1].toLowerCase()], value, bulleted };
  });
}

/** @param {string} text */
function withoutBullet(text) {
  text = trim(text);
  return { bare: trim(text.replace(BULLET, "")), bulleted: BULLET.test(text) };
}

/**
 * Unfolds a one-line block. After `Vibe:`, the `will:` of "free will:" is only a word.
 * @param {string} line
 */
function splitAtLabels(line) {
  const first = LABEL.exec(line);
  if (!first) return [line];
  const seen = new Set([POOL_OF[first[1].toLowerCase()]]);
  const parts = [];
  let start = 0;
  for (const label of line.matchAll(LATER_LABEL)) {
    const pool = POOL_OF[label[1].toLowerCase()];
    if (label.index < first[0].length || seen.has(pool)) continue;
    if (initial(label[1]) !== initial(first[1])) continue;
    seen.add(pool);
    parts.push(trimEnd(line.slice(start, label.index), `${BLANK}|｜/;；,，`));
    start = label.index;
  }
  return [...parts, line.slice(start)];
}

/** @param {string} name */
function initial(name) {
  if (name[0] > "z") return "han";
  return name[0] >= "a" ? "lower" : "upper";
}

/**
 * Whether the tag is being talked about: quoted, indented as code, or inside a sentence.
 * @param {string} before
 * @param {string} rest
 */
function isMention(before, rest) {
  const lead = before.slice(before.lastIndexOf("\n") + 1);
  const words = trim(lead);
  if (!words) return lead.startsWith("    ") || lead.startsWith("\t");
  if (words.startsWith(">")) return true;
  const endsLine = rest.includes("\n") && !trim(firstLine(rest));
  const endsReply = trimEnd(rest).toLowerCase().endsWith("</mood>");
  return MID_SENTENCE.test(words.slice(-1)) && !endsLine && !endsReply;
}

/**
 * Splits what follows an opening tag into [mood, answer], or null if no block begins.
 * @param {string} rest
 * @param {boolean} opensReply
 * @param {boolean} streaming
 * @returns {[string, string] | null}
 */
function takeBlock(rest, opensReply, streaming) {
  rest = trimStart(rest);
  const labelled = startsWithLabel(rest);
  let closer = findCloser(rest);
  const stray = !closer && labelled && findStrayCloser(rest);
  // A tag among the words of a value may still be followed by the real one.
  if (stray && !(streaming && rest.charAt(stray[0] - 1) === " ")) closer = stray;
  if (closer) {
    const [inside, after] = [rest.slice(0, closer[0]), rest.slice(closer[1])];
    const answered = streaming || !opensReply || Boolean(trim(after));
    if (!(labelled || !inside || (opensReply && answered))) return null;
    const [body, spilled] = split(inside, answered);
    return [body, join(trimEnd(spilled), after)];
  }
  if (streaming && (labelled || opensReply || isUndecided(rest))) {
    const [body, after] = split(rest, true);
    return [labelled ? body : "", isUndecided(after) ? "" : after];
  }
  // On a single line, nothing shows where the mood ends and the answer begins.
  if (!labelled || (opensReply && !trimEnd(rest).includes("\n"))) return null;
  return split(rest, false);
}

/** @param {string} text */
function startsWithLabel(text) {
  return readLines([firstLine(trimStart(text))])[0].pool !== null;
}

/** @param {string} text */
function isUndecided(text) {
  return [...text.slice(0, 2 * UNDECIDED_CHARS)].length < UNDECIDED_CHARS && !text.includes("\n");
}

/**
 * The block's own closing tag, as opposed to one in the answer or in a later block.
 * @param {string} rest
 * @returns {Span | null}
 */
function findCloser(rest) {
  const sureEnd = split(rest, false)[0].length;
  for (const tag of firstTags(rest, FENCE_OR_TAG)) {
    const [start, end] = [tag.index, tag.index + tag[0].length];
    const [previous, following] = [rest.charAt(start - 1), rest.slice(end, end + 40)];
    if (tag.groups?.opener && startsWithLabel(following)) return null;
    if (!tag.groups?.closer || (previous === "`" && following.startsWith("`"))) continue;
    const startsLine = trimEnd(rest.slice(Math.max(start - 8, 0), start), " \t").endsWith("\n");
    if (start <= sureEnd || startsLine || !" `'\"“‘「(（".includes(previous)) {
      const stray = findStrayCloser(rest.slice(0, start));
      return stray && rest.charAt(stray[0] - 1) === "\n" ? stray : [start, end];
    }
  }
  return null;
}

/**
 * A misnamed closing tag, or `<mood>` used as one, in the mood or straight after it.
 * @param {string} rest
 * @returns {Span | null}
 */
function findStrayCloser(rest) {
  const reach = rest.length - split(rest, false)[1].length;
  const opened = new Set();
  for (const tag of firstTags(rest, ANY_TAG)) {
    const [name, start, end] = [tag[2].toLowerCase(), tag.index, tag.index + tag[0].length];
    if (start > reach) break;
    const previous = rest.charAt(start - 1);
    const repeated = name === "mood" && previous === "\n";
    if (repeated && startsWithLabel(rest.slice(end, end + 40))) return [start, start];
    if (repeated || (tag[1] && !opened.has(name) && previous !== "`")) return [start, end];
    opened.add(name);
  }
  return null;
}

/**
 * @param {string} text
 * @param {boolean} closed
 * @returns {[string, string]}
 */
function split(text, closed) {
  const texts = text.split("\n");
  const count = (closed ? closedLength : unclosedLength)(
    readLines(texts.slice(0, MAX_BLOCK_LINES)),
  );
  return [texts.slice(0, count).join("\n"), trimStart(texts.slice(count).join("\n"))];
}

/**
 * All of it, but for paragraphs of prose after the last pool: an answer that slipped in.
 * @param {Line[]} lines
 */
function closedLength(lines) {
  const last = lines.reduce((found, line, n) => (line.pool ? n : found), 0);
  let filled = Boolean(lines[last].value);
  for (let n = last + 1; n < lines.length; n += 1) {
    if (filled && opensProse(lines, n)) return n;
    filled ||= Boolean(lines[n].value);
  }
  return lines.length;
}

/**
 * Up to the last new label that follows on without a break in the pattern, and its items.
 * @param {Line[]} lines
 */
function unclosedLength(lines) {
  const seen = new Set();
  let last = 0;
  for (const [n, line] of lines.entries()) {
    if (line.pool && !seen.has(line.pool)) {
      last = n;
      seen.add(line.pool);
    } else if (line.pool || line.value.startsWith("```") || opensProse(lines, n)) break;
  }
  let end = last + 1;
  if (lines[last].value) return end;
  while (end < lines.length && isBlank(lines[end])) end += 1;
  if (end === last + 1 && lines.slice(end + 1).some((line) => line.value) && !lines[end].bulleted) {
    return end + 1; // A bare value under its label, with an answer still to come.
  }
  while (end < lines.length && lines[end].bulleted) end += 1;
  return end;
}

/**
 * @param {Line[]} lines
 * @param {number} n
 */
function opensProse(lines, n) {
  return Boolean(n && lines[n].value) && !lines[n].bulleted && isBlank(lines[n - 1]);
}

/**
 * @param {string} text
 * @param {RegExp} pattern
 */
function* firstTags(text, pattern) {
  let count = 0;
  for (const tag of text.matchAll(pattern)) {
    if (count++ === MAX_TAGS) return;
    yield tag;
  }
}

/** @param {Line} line */
function isBlank(line) {
  return !(line.pool || line.value || line.bulleted);
}

/**
 * @param {string} text
 * @param {string} more
 */
function join(text, more) {
  more = trimStart(more);
  return text && more ? `${text}\n\n${more}` : text || more;
}

/** @param {string} text */
function firstLine(text) {
  return text.split("\n", 1)[0];
}

/** @param {string} text */
function trim(text) {
  return trimEnd(trimStart(text));
}

/** @param {string} text */
function trimStart(text) {
  let start = 0;
  while (start < text.length && BLANK.includes(text[start])) start += 1;
  return text.slice(start);
}

/** @param {string} text */
function trimEnd(text, characters = BLANK) {
  let end = text.length;
  while (end && characters.includes(text[end - 1])) end -= 1;
  return text.slice(0, end);
}
