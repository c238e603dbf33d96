import { existsSync, lstatSync, readdirSync, readlinkSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { EXECUTABLE_NAMES } from "../../protocol/identity";
import { paths } from "../../system/paths";
import { stopHub } from "../hub";
import { isInUse } from "../managed-browser";
import { tilde } from "../terminal";
import { type Change, type Consent, Plan } from "./changes";
import { INSTALLED_BB, isSetUp, MARKER_FILE } from "./product";
import { hashOfFile, RECEIPT_FILE, type Receipt, readReceipt } from "./receipt";
import { planRemoval } from "./registration";

interface UninstallOptions extends Consent {
  purge?: boolean;
}

export function addUninstall(program: Command): void {
  program
    .command("uninstall")
    .description("undo what setup did")
    .option("-y, --yes", "ask nothing")
    .option("--dry-run", "only show what would change")
    .option("--purge", "also delete labels, settings, logs, recordings, saved files and managed profiles")
    .action(uninstall);
}

async function uninstall(options: UninstallOptions): Promise<void> {
  if (options.purge) await refuseIfProfileRuns();
  const receipt = readReceipt();
  const plan = new Plan();
  for (const registration of receipt.registrations) plan.add(() => planRemoval(registration));
  for (const change of planFiles(receipt)) plan.add(() => change);
  if (isSetUp()) {
    plan.add(() => ({ title: "Stop the hub", apply: () => stopHub(false) }));
    plan.add(() => ({
      title: `Delete the executables in ${tilde(paths.bin)}`,
      apply: () => remove([...EXECUTABLE_NAMES.map((name) => join(paths.bin, name)), MARKER_FILE]),
    }));
  }
  // By name, because BB_HOME may be a folder that holds other things too.
  const data = Object.values(paths).filter((path) => path !== paths.home && path !== paths.bin && existsSync(path));
  if (options.purge && data.length) {
    plan.add(() => ({ title: `Delete ${data.map(tilde).join(", ")}`, apply: () => remove([...data, paths.logs]) }));
  }
  if (!plan.changes.length && !plan.failed) return console.log("Nothing is installed.");
  if (!(await plan.approved(options))) return;
  await plan.apply();
  // It lets a second run finish the job.
  if (!plan.failed) remove([RECEIPT_FILE]);
  for (const folder of [...receipt.folders.toSorted().reverse(), paths.bin, paths.home]) {
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && !readdirSync(folder).length) rmdirSync(folder);
  }
  console.log(`\nUninstalled${plan.failed ? ", except for what is reported above" : ""}.`);
  if (plan.failed) console.log("Mend that, and run uninstall again from the package or the checkout.");
  console.log("Remove the extension from each profile at chrome://extensions.");
  if (!options.purge && data.length) console.log(`Labels, recordings and other data are kept in ${tilde(paths.home)}.`);
}

/** A running browser would write part of its deleted profile back. */
async function refuseIfProfileRuns(): Promise<void> {
  for (const label of existsSync(paths.profiles) ? readdirSync(paths.profiles) : []) {
    if (await isInUse(join(paths.profiles, label))) {
      throw new Error(`The managed browser "${label}" is running, so nothing was changed. Close it first.`);
    }
  }
}

/** A file that has changed since setup wrote it is someone else's now. */
function planFiles({ files, replaced = {}, extensions, link }: Receipt): Change[] {
  const ours = Object.keys(files).filter((path) => hashOfFile(path) === files[path]);
  if (link && lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() && readlinkSync(link) === INSTALLED_BB) {
    ours.push(link);
  }
  const groups = Map.groupBy(ours, (path) => extensions.find((folder) => path.startsWith(`${folder}/`)) ?? path);
  return [...groups].map(([name, group]) => {
    const former = replaced[name];
    return former === undefined
      ? { title: `Delete ${tilde(name)}`, apply: () => remove(group) }
      : { title: `Put back the former ${tilde(name)}`, apply: () => writeFileSync(name, former) };
  });
}

function remove(targets: string[]): void {
  for (const path of targets) rmSync(path, { recursive: true, force: true });
}
