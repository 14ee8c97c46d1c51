/** Finds uv, and a Python for which all of Lan's packages have wheels. */

import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";

import { dshHome, withoutHostKey } from "./settings.js";

const [OLDEST, NEWEST] = [11, 15];
const WINDOWS = process.platform === "win32";
// Windows on Arm runs it too, and some of the packages have no wheel for arm64 there.
const DOWNLOADED = WINDOWS ? "cpython-3.13-windows-x86_64-none" : "3.13";
const PROBE_MS = 30_000;
const DOWNLOAD_MS = 900_000;

// It prints the interpreter behind any shim or virtual environment, as those come and go.
const PROBE = `
import json, sqlite3, ssl, sys, sysconfig, venv
assert (3, ${OLDEST}) <= sys.version_info[:2] <= (3, ${NEWEST})
assert sys.implementation.name == "cpython" and sys.maxsize > 2**32
assert not sysconfig.get_config_var("Py_GIL_DISABLED") and sysconfig.get_platform() != "win-arm64"
sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE t USING fts5(text)")
print(json.dumps(sys._base_executable))`;

const GET_PYTHON = `Python 3.${OLDEST} to 3.${NEWEST}${WINDOWS ? " for x86-64" : ""}`;
const GET_UV = WINDOWS
  ? "with `winget install astral-sh.uv`"
  : "as https://docs.astral.sh/uv/getting-started/installation/ shows";

export async function findUv() {
  for (const uv of commands(["uv"])) {
    if (await output([uv, "--version"], PROBE_MS)) return uv;
  }
  return undefined;
}

/**
 * Throws the remedy if there is none.
 * @param {string | undefined} uv
 */
export async function findPython(uv) {
  const probe = ["-I", "-c", uv ? PROBE : `import ensurepip${PROBE}`];
  const names = ["python3", "python", ...(WINDOWS ? ["py"] : [])];
  for (let minor = NEWEST; minor >= OLDEST; minor -= 1) names.push(`python3.${minor}`);
  // On a Mac this one is too old, and may open a dialog that offers Xcode's tools.
  const isStub = (/** @type {string} */ path) =>
    process.platform === "darwin" && path.startsWith("/usr/bin/");
  for (const python of [...commands(names), ...desktopPythons()].filter((p) => !isStub(p))) {
    const found = await output([python, ...probe], PROBE_MS);
    if (found) return String(JSON.parse(found));
  }
  if (!uv) {
    const debian =
      process.platform === "linux"
        ? " (Debian, Ubuntu 24.04: `sudo apt install python3-venv`)"
        : "";
    throw new Error(
      `Lan needs uv or Python, and found neither. Install uv ${GET_UV}, ` +
        `or install ${GET_PYTHON}${debian}. If Lan still finds none, restart DSH.`,
    );
  }
  for (const wanted of [`cpython>=3.${OLDEST},<3.${NEWEST + 1}`, DOWNLOADED]) {
    const only = wanted === DOWNLOADED ? [] : ["--no-python-downloads"];
    const run = [uv, "run", "--no-project", ...only, "--python", wanted, "python"];
    const found = await output([...run, ...probe], DOWNLOAD_MS);
    if (found) return String(JSON.parse(found));
  }
  throw new Error(
    "Lan needs Python, and uv could not download it. Connect to the internet and run " +
      `\`uv python install ${DOWNLOADED}\`, or install ${GET_PYTHON}.`,
  );
}

/**
 * A desktop app lacks the shell's PATH, so the usual places of installers are tried too.
 * @param {string[]} names
 */
function commands(names) {
  const { PATH = "", LOCALAPPDATA = "" } = process.env;
  const usual = {
    win32: [
      join(LOCALAPPDATA, "Microsoft", "WinGet", "Links"),
      ...foldersIn(join(LOCALAPPDATA, "Programs", "Python")),
    ],
    darwin: ["/opt/homebrew/bin", "/usr/local/bin"],
  }[/** @type {string} */ (process.platform)];
  const folders = [...PATH.split(delimiter), join(homedir(), ".local", "bin"), ...(usual ?? [])];
  return [...new Set(folders.filter((folder) => isAbsolute(folder)))]
    .flatMap((folder) => names.map((name) => join(folder, WINDOWS ? `${name}.exe` : name)))
    .filter((path) => WINDOWS || existsSync(path)); // The Store's aliases do not seem to exist.
}

/** DSH Desktop unpacks its Python on first use. Until then it is only inside the app. */
function desktopPythons() {
  const resources = join(dirname(process.execPath), WINDOWS ? "resources" : "../Resources");
  const runtimes = [
    ...foldersIn(join(dshHome(), "dsh-runtimes")),
    process.env.DSH_PRIMARY_RUNTIME ?? "",
    join(resources, "runtime", "primary-runtime"),
  ];
  return runtimes
    .map((folder) => join(folder, "dependencies", "python", WINDOWS ? "python.exe" : "bin/python3"))
    .filter((path) => isAbsolute(path) && existsSync(path));
}

/** @param {string} parent */
function foldersIn(parent) {
  try {
    return readdirSync(parent).map((name) => join(parent, name));
  } catch {
    return [];
  }
}

/**
 * The last line that a command prints, or nothing if it fails.
 * @param {string[]} command
 * @param {number} timeout
 * @returns {Promise<string | undefined>}
 */
async function output([program, ...args], timeout) {
  const options = { cwd: homedir(), env: withoutHostKey(), timeout, windowsHide: true };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, printed) => {
      resolve(error ? undefined : printed.trim().split("\n").pop());
    });
  }).catch(() => undefined);
}
