import { afterEach, beforeAll, beforeEach, describe, expect, test } from "bun:test";
import {
  answerPrompt,
  eventually,
  leavePending,
  nextPrompt,
  openPopup,
  press,
  promptWindows,
  setPolicy,
  shows,
  useStack,
} from "../harness";
import type { Agent } from "../harness/agent";
import type { Browser, Target } from "../harness/browser";

const stack = useStack();
const { site } = stack;
let browser: Browser;
let popup: Target;
let agent: Agent;

beforeAll(async () => {
  browser = await stack.launch("work", { headed: true });
  popup = await openPopup(browser);
});

beforeEach(async () => {
  site.take();
  agent = await (await stack.agent()).bind("work");
});

afterEach(async () => {
  await Promise.all(stack.agents.splice(0).map((one) => one.close()));
  await shows(popup, "No agent");
  await browser.inWorker(async () => {
    const left = (await chrome.tabs.query({})).filter(({ url }) => !url.endsWith("/popup.html"));
    // The conversations that have just ended are closing some of these too.
    await Promise.allSettled(left.map(({ id }) => chrome.tabs.remove(id)));
  });
});

const titled = (title, body = "", where = {}) => site.page(`<title>${title}</title>${body}`, where);
const tabTitled = async (title) => (await browser.tabs()).find((tab) => tab.title === title);
const badge = () => browser.inWorker(() => chrome.action.getBadgeText({}));

/** Whether the extension's debugger is in a tab. */
function isDebugged(tabId) {
  const probe = (tabId) =>
    chrome.debugger.sendCommand({ tabId }, "Page.getNavigationHistory").then(Boolean, () => false);
  return browser.inWorker(probe, tabId);
}

/** Keeps a page from answering, until the returned function is called. */
async function stall(url) {
  const [stalled, freed] = [Promise.withResolvers(), Promise.withResolvers()];
  const gate = site.route(() => {
    stalled.resolve();
    return freed.promise;
  });
  const page = await browser.target(url);
  const done = page.evaluate(
    `() => { const wait = new XMLHttpRequest(); wait.open("GET", "${gate}", false); wait.send() }`,
  );
  await stalled.promise;
  return async () => {
    freed.resolve(new Response());
    await done;
    await page.detach();
  };
}

const UNSAVED = `<button>Edit</button><script>onbeforeunload = (event) => event.preventDefault()</script>`;

describe("bb_tabs", () => {
  test("opens, selects and closes in the background; only show comes to the front", async () => {
    const [one, two] = [titled("One", "First"), titled("Two", "Second")];
    expect(await agent.call("bb_tabs")).toStartWith("No tabs");
    expect(await agent.call("bb_tabs", { action: "new", url: one })).toContain("First");
    await agent.call("bb_tabs", { action: "new", url: two });
    const listed = await agent.call("bb_tabs", { action: "select", tab: 1 });
    expect(listed).toBe(`tab=1 "One" ${one} (current)\ntab=2 "Two" ${two}`);
    expect(await agent.view()).toContain("First");
    expect((await browser.tabs()).find(({ active }) => active).url).toEndWith("popup.html");
    await agent.call("bb_tabs", { action: "show", tab: 2 });
    expect((await tabTitled("Two")).active).toBe(true);
    expect(await agent.call("bb_tabs", { action: "close" })).toBe(`tab=2 "Two" ${two} (current)`);
    expect(await tabTitled("One")).toBeUndefined();
    expect(await agent.fail("bb_tabs", { action: "select" })).toStartWith("invalid_arguments: tab");
    expect(await agent.fail("bb_tabs", { action: "close", url: one })).toStartWith("invalid_arguments: tab");
  });

  test("a page with unsaved work asks before it closes, but not when the conversation ends", async () => {
    await agent.go(titled("Asking", UNSAVED));
    await agent.act(["click", '"Edit"']);
    for (const _ of ["once", "again"])
      expect(await agent.call("bb_tabs", { action: "close" })).toStartWith("[dialog: beforeunload");
    await agent.call("bb_dialog", { accept: false });
    await eventually(async () => !(await tabTitled("Asking")).active);
    expect(await agent.view()).toContain("Edit");
    await agent.call("bb_tabs", { action: "close" });
    await agent.call("bb_dialog", { accept: true });
    await eventually(async () => !(await tabTitled("Asking")));
    await agent.call("bb_tabs", { url: titled("Ending", UNSAVED) });
    await agent.act(["click", '"Edit"']);
    await agent.close();
    await eventually(async () => !(await tabTitled("Ending")));
  });

  test("a popup's dialog is told, and is named by the opener that it stops", async () => {
    const child = titled("Child", `<script>onmessage = () => alert("Saved")</script>`);
    await agent.go(titled("Parent", `<button onclick="child = window.open('${child}')">Open</button>`));
    await agent.act(["click", '"Open"']);
    await agent.view({ tab: 2 });
    let replies = (await agent.try("bb_eval", { code: "child.postMessage(0)" })).text;
    await eventually(async () => {
      replies += (await agent.try("bb_snapshot")).text;
      return /dialog_open: .*alert "Saved" in tab 2/.test(replies);
    });
    expect(replies).toContain('[dialog: alert "Saved"; answer it with bb_dialog (tab=2)]');
    await agent.call("bb_dialog", { tab: 2, accept: true });
    expect(await agent.view()).toContain("Open");
  });

  test("an opener that is stalled for its own reasons no longer names a dialog that has been answered", async () => {
    const child = titled("Child", `<button onclick="alert('Saved')">Save</button>`, { host: "other.test" });
    const parent = titled("Parent", `<a href="${child}" target=_blank>Open</a>`);
    await agent.go(parent);
    await agent.act(["click", '"Open"']);
    const free = await stall(parent);
    await agent.call("bb_act", { tab: 2, steps: [{ do: "click", target: '"Save"' }] });
    expect(await agent.fail("bb_snapshot")).toStartWith("dialog_open");
    await agent.call("bb_dialog", { tab: 2, accept: true });
    const [view] = await Promise.all([agent.view(), agent.call("bb_tabs").then(free)]);
    expect(view).toContain("Open");
  });

  test.each(["behind", "in front", "behind another conversation"])(
    "a tab that a page opens %s is owned, once, and is the agent's own",
    async (where) => {
      const child = titled("Child", "Opened");
      await agent.go(titled("Parent", `<button onclick="window.open('${child}')">Open</button>`));
      if (where === "in front") await agent.call("bb_tabs", { action: "show" });
      const other = await (await stack.agent()).bind("work");
      await other.go(titled("Other"));
      if (where === "behind another conversation") await other.call("bb_tabs", { action: "show" });
      const reply = await agent.act(["click", '"Open"']);
      expect(await other.call("bb_tabs")).toMatch(/^tab=1 "Other" \S+ \(current\)$/);
      expect(reply.match(/\[new tab: .*\]/g)).toEqual([`[new tab: tab=2 ${child}]`]);
      expect(await agent.view({ tab: 2 })).toContain("Opened");
      await agent.call("bb_tabs", { action: "close", tab: 2 });
      expect(await tabTitled("Child")).toBeUndefined();
    },
  );
});

describe("the person's tabs", () => {
  test("bb_adopt_tab answers alike whether or not the tab exists", async () => {
    const url = titled("Private");
    await browser.open(url);
    const ask = (url) => Promise.all([agent.fail("bb_adopt_tab", { url }), answerPrompt(browser, "Deny")]);
    const [real, shown] = await ask(url);
    const [unreal, shownWithout] = await ask("http://nowhere.test/");
    expect(real).toStartWith("denied");
    expect(unreal).toBe(real);
    expect(shown).toContain("Private");
    expect(shownWithout).toContain("No open tab has that address");
    expect((await tabTitled("Private")).groupId).toBe(-1);
  });

  test("an adopted tab is the one chosen, and goes back pinned, with its unsaved text", async () => {
    await browser.open(titled("Other", "", { host: "mail.test" }));
    const draft = await browser.open(titled("Draft", "<textarea aria-label=Body></textarea>", { host: "mail.test" }));
    await draft.click("textarea");
    await draft.type("Dear Ada");
    const { id } = await tabTitled("Draft");
    await browser.inWorker((id) => chrome.tabs.update(id, { pinned: true }), id);
    await browser.open(titled("Latest", "", { host: "mail.test" }));

    const adopting = agent.call("bb_adopt_tab", { url: `http://mail.test:${site.server.port}` });
    await press(await nextPrompt(browser), ".choices label:nth-of-type(2)");
    await answerPrompt(browser, "Allow");
    expect(await adopting).toContain('"Body" ="Dear Ada"');
    expect(await agent.call("bb_tabs")).not.toMatch(/Other|Latest/);
    await agent.close();
    await eventually(async () => (await tabTitled("Draft")).pinned);
    expect(await draft.evaluate(() => document.querySelector("textarea").value)).toBe("Dear Ada");
    expect(await isDebugged(id)).toBe(false);
  });

  test("with adopt allowed, a match needs no prompt, and another conversation's tab is no match", async () => {
    const [mine, theirs] = [titled("Mine", "Free"), titled("Theirs")];
    await browser.open(mine);
    await (await (await stack.agent()).bind("work")).go(theirs);
    await setPolicy(popup, "adopt", "allow");
    expect(await agent.call("bb_adopt_tab", { url: mine })).toContain("Free");
    expect(await agent.call("bb_adopt_tab", { url: mine })).toContain("tab=1");
    expect(await agent.fail("bb_adopt_tab", { url: theirs })).toStartWith("not_found");
    await setPolicy(popup, "adopt", "deny");
    expect(await agent.fail("bb_adopt_tab", { url: mine })).toStartWith("denied");
    await setPolicy(popup, "adopt", "ask");
  });

  test("dragging a tab in hands it over, and dragging it out takes it back", async () => {
    await agent.go(titled("Own"));
    await browser.open(titled("Lent", "Borrowed"));
    const [{ groupId }, { id }] = [await tabTitled("Own"), await tabTitled("Lent")];
    await browser.inWorker((tabIds, groupId) => chrome.tabs.group({ tabIds, groupId }), id, groupId);
    expect(await agent.call("bb_tabs")).toContain("the person gave you tab=2");
    expect(await agent.view({ tab: 2 })).toContain("Borrowed");
    expect(await isDebugged(id)).toBe(true);
    await browser.inWorker((id) => chrome.tabs.ungroup(id), id);
    expect(await agent.fail("bb_snapshot", { tab: 2 })).toStartWith("tab_not_owned");
    await eventually(async () => !(await isDebugged(id)));
  });

  test("the popup shows a conversation, gives it a tab and takes that back into its former group", async () => {
    await agent.go(titled("Own", "<input aria-label=Note>"));
    await agent.act(["fill", 'textbox "Note"', "typed words"]);
    await browser.open(titled("Gift", "Present"));
    const groupId = await browser.inWorker(
      (tabIds) => chrome.tabs.group({ tabIds }),
      [
        (await tabTitled("Gift")).id,
        (await tabTitled("about:blank"))?.id ?? (await browser.inWorker(() => chrome.tabs.create({}))).id,
      ],
    );
    const shown = await shows(popup, 'fill textbox "Note"');
    for (const fact of ["test-agent", stack.folder, "Own"]) expect(shown).toContain(fact);
    expect(shown).not.toContain("typed words");
    await press(popup, "Give a tab");
    await press(popup, "Give Gift");
    expect(await eventually(() => agent.view({ tab: 2 }))).toContain("Present");
    await press(popup, "Take back Gift");
    await eventually(async () => (await tabTitled("Gift")).groupId === groupId);
    expect(await agent.fail("bb_snapshot", { tab: 2 })).toStartWith("tab_not_owned");
  });
});

describe("bb_handoff", () => {
  const reason = "Please <i>sign in</i>";

  test("keeps the agent out, leaves the clipboard and the file chooser to the person, and ends with Done", async () => {
    const url = titled(
      "Sign in",
      `<input id=code aria-label=Note><input type=file>
       <button onclick="navigator.clipboard.writeText('real').then(() => record('copied'))">Copy</button>`,
    );
    await agent.go(url);
    await agent.act(["click", "css=#code"]);
    const prompt = await leavePending(browser, agent, "bb_handoff", { reason });
    expect(await prompt.text()).toContain(reason);
    expect(await badge()).toBe("?");
    const { id, active } = await tabTitled("Sign in");
    expect(active).toBe(true);

    for (const [tool, args] of [
      ["bb_snapshot", {}],
      ["bb_screenshot", {}],
      ["bb_navigate", { url: "reload" }],
      ["bb_eval", { code: "1" }],
      ["bb_act", { steps: [{ do: "click", target: '"Copy"' }] }],
      ["bb_tabs", { action: "close" }],
    ]) {
      expect(await agent.fail(tool, args)).toStartWith("approval_pending: The person has tab 1");
    }
    expect(await agent.call("bb_tabs")).toBe("tab=1 (with the person) (current)");
    // The file chooser is intercepted by the debugger, so it is the person's once that has gone.
    expect(await isDebugged(id)).toBe(false);

    const page = await browser.target(url);
    await page.send("Page.bringToFront");
    await eventually(() => page.evaluate(() => document.hasFocus()));
    await page.click("Copy");
    await eventually(() => site.recorded.includes("copied"));
    await page.click("#code");
    await page.send("Input.dispatchKeyEvent", { type: "keyDown", commands: ["paste"] });
    await eventually(() => page.evaluate(() => document.querySelector("#code").value));
    await page.detach();

    const [reply] = await Promise.all([
      agent.call("bb_handoff", { reason: "Reworded" }),
      answerPrompt(browser, "Done"),
    ]);
    expect(reply).toContain('"Note" ="real"');
    expect(reply).toContain("the person is done");
  });

  test("covers the sign-in's popup and a password that the person reveals, and outlasts its window", async () => {
    const [child, next] = [titled("Provider"), titled("Next", "<input type=password aria-label=Word>")];
    const url = titled("Start", `<button onclick="window.open('${child}', '', 'popup')">Provider</button>`);
    await agent.go(url);
    await (await leavePending(browser, agent, "bb_handoff", { reason })).close();
    const page = await browser.target(url);
    await page.click("Provider");
    await eventually(async () => (await agent.call("bb_tabs")).includes("tab=2 (with the person)"));
    expect(await agent.fail("bb_snapshot", { tab: 2 })).toStartWith("approval_pending");
    await page.send("Page.navigate", { url: next });
    const { id } = await eventually(() => tabTitled("Next"));
    const injected = (tabId) => chrome.scripting.executeScript({ target: { tabId }, func: () => "bb" in globalThis });
    await eventually(async () => (await browser.inWorker(injected, id))[0].result);
    await page.click("input");
    await page.type("hunter2-canary");
    await page.evaluate(() => document.querySelector("input").setAttribute("type", "text"));

    await press(popup, "Done");
    await eventually(async () => (await badge()) === "1");
    const reply = await agent.call("bb_handoff", { reason });
    expect(reply).toContain("secret filled");
    expect(reply).not.toContain("hunter2");
    expect(await promptWindows(browser)).toEqual([]);
  });

  test("an uncollected Done does not answer a later handoff; Decline and a closed tab end one", async () => {
    await agent.go(titled("Twice"));
    await leavePending(browser, agent, "bb_handoff", { reason });
    await answerPrompt(browser, "Done");
    await agent.view();
    const [refusal] = await Promise.all([agent.fail("bb_handoff", { reason }), answerPrompt(browser, "Decline")]);
    expect(refusal).toStartWith("denied");
    const waiting = agent.call("bb_handoff", { reason });
    await nextPrompt(browser);
    await browser.inWorker((id) => chrome.tabs.remove(id), (await tabTitled("Twice")).id);
    expect(await waiting).toContain("was closed");
  });
});

test("a handoff and a conversation without tabs are still in the popup after the worker restarts", async () => {
  const idle = await (await stack.agent({ name: "idle-agent" })).bind("work");
  await agent.go(titled("Handed"));
  const { targetId } = await leavePending(browser, agent, "bb_handoff", { reason: "Pay" });
  const worker = await browser.target("/worker.js");
  await worker.detach();
  await worker.close();
  await eventually(async () => {
    const windows = await promptWindows(browser);
    return windows.length === 1 && windows[0].targetId !== targetId;
  });
  await eventually(async () => (await agent.fail("bb_snapshot")).startsWith("approval_pending"));
  await shows(popup, "idle-agent");
  await press(popup, "Stop all");
  await shows(popup, "No agent");
  expect(await idle.fail("bb_tabs")).toStartWith("stopped_by_user");
  await eventually(async () => (await tabTitled("Handed")).groupId === -1);
});

describe("halting", () => {
  const COUNTER = `<button onclick="record('click')">Count</button>`;

  /** Starts a batch, and returns once it is waiting between its two clicks. */
  async function midBatch(one) {
    const clicks = site.recorded.length;
    const batch = one.refused(["click", '"Count"'], ["wait", undefined, "Go on"], ["click", '"Count"']);
    await eventually(() => site.recorded.length > clicks);
    return { batch };
  }

  test("dragging the tab out ends a batch before its next step", async () => {
    await agent.go(titled("Taken", COUNTER));
    const { id } = await tabTitled("Taken");
    const { batch } = await midBatch(agent);
    await browser.inWorker((id) => chrome.tabs.ungroup(id), id);
    expect(await batch).toMatch(/^(tab_not_owned|interrupted): Step [12] of 3/);
    expect(site.take()).toEqual(["click"]);
  });

  test("Pause ends a batch and says how far it got; Resume goes on in the same tab", async () => {
    await agent.go(titled("Counter", COUNTER));
    expect(await badge()).toBe("1");
    const { batch } = await midBatch(agent);
    await press(popup, "Pause");
    expect(await batch).toMatch(/^stopped_by_user: Step [12] of 3 .*paused/);
    expect(await agent.fail("bb_snapshot")).toStartWith("stopped_by_user");
    expect(await agent.fail("bb_confirm_browser")).toStartWith("stopped_by_user");
    expect(await badge()).toBe("II");
    await press(popup, "Resume");
    await eventually(async () => (await badge()) === "1");
    await agent.act(["click", '"Count"']);
    expect(site.take()).toEqual(["click", "click"]);
  });

  test("Pause cancels a dialog that nobody could answer afterwards, and Resume guards the tab at once", async () => {
    const url = titled("Asking", `<button onclick="record(confirm('Sure?'))">Delete</button>`);
    await agent.go(url);
    await agent.act(["click", '"Delete"']);
    const { id } = await tabTitled("Asking");
    await press(popup, "Pause");
    await eventually(async () => site.recorded.includes(false) && !(await isDebugged(id)));
    await press(popup, "Resume");
    await eventually(() => isDebugged(id));
    expect(await agent.view()).toContain('[dialog: confirm "Sure?" was cancelled by the pause]');
  });

  test("Pause keeps out a debugger that was on its way in, and Stop then closes the page unasked", async () => {
    const url = titled("Unsaved", UNSAVED);
    await agent.go(url);
    await agent.act(["click", '"Edit"']);
    const { id } = await tabTitled("Unsaved");
    const toggle = async (name, debugged) => {
      await press(popup, name);
      await eventually(async () => (await isDebugged(id)) === debugged);
    };
    await toggle("Pause", false);
    const free = await stall(url);
    await toggle("Resume", true);
    await toggle("Pause", false);
    await free();
    await Bun.sleep(100);
    expect(await isDebugged(id)).toBe(false);
    await press(popup, "Stop");
    await eventually(async () => !(await tabTitled("Unsaved")));
  });

  test("Stop ends one conversation mid-batch, and Stop all the rest", async () => {
    const others = [await (await stack.agent()).bind("work"), await (await stack.agent()).bind("work")];
    const batches = [];
    for (const one of [agent, ...others]) {
      await one.go(titled("Counter", COUNTER));
      batches.push((await midBatch(one)).batch);
    }
    await press(popup, "Stop");
    expect(await batches[0]).toStartWith("stopped_by_user");
    await eventually(async () => (await browser.groups()).length === 2);
    expect(await others[0].call("bb_tabs")).toContain("Counter");
    await press(popup, "Stop all");
    for (const batch of batches) expect(await batch).toStartWith("stopped_by_user");
    await eventually(async () => !(await tabTitled("Counter")));
    expect(await badge()).toBe("");
    expect(site.take()).toHaveLength(3);
  });

  test("Cancel on Chrome's debugging bar pauses every conversation until the person resumes it", async () => {
    const idle = await (await stack.agent()).bind("work");
    await agent.go(titled("Counter", COUNTER));
    const { batch } = await midBatch(agent);
    // Alt+Shift+A moves the focus to the bar's Cancel.
    await eventually(async () => {
      await popup.send("Page.bringToFront");
      const env = { PATH: process.env.PATH, DISPLAY: stack.display.name };
      await Bun.spawn(["xdotool", "key", "--delay", "100", "alt+shift+a", "space"], { env }).exited;
      return (await badge()) === "II";
    });
    expect(await batch).toStartWith("stopped_by_user");
    expect(await idle.fail("bb_navigate", { url: titled("Idle") })).toStartWith("stopped_by_user");
    expect(await isDebugged((await tabTitled("Counter")).id)).toBe(false);
    await press(popup, "Resume");
    expect(await eventually(() => agent.view())).toContain("Count");
    expect(site.take()).toEqual(["click"]);
  });
});

test("the element acted on is highlighted only for a person who is watching, and in no view or screenshot", async () => {
  await agent.go(
    titled(
      "Watched",
      // Held still, so that a highlight would be there for the screenshot however late that comes.
      `<div role=button style="margin:20px" onclick="record(this.getAnimations().map((one) => one.pause()).length)">Go</div>`,
    ),
  );
  await agent.act(["click", '"Go"']);
  expect(site.take()).toEqual([0]);
  await agent.call("bb_tabs", { action: "show" });
  const shot = async () => (await agent.try("bb_screenshot", { target: "css=body" })).images[0].data;
  const [view, before] = [await agent.view(), await shot()];
  await agent.act(["click", '"Go"']);
  expect(site.take()).toEqual([1]);
  expect(await agent.view()).toBe(view);
  expect(await shot()).toBe(before);
});
