import { expect, test } from "bun:test";
import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { extractLinks, extractText, getMeta } from "unpdf";
import { useAgent } from "../harness";
import { pixelsOf } from "../harness/images";

const context = useAgent();
const SECRET = '<input autocomplete="cc-number" value="4111111111111111" style="color:red;font:bold 30px monospace">';

async function save(format) {
  return /^Saved \d+ bytes to (.*)/.exec(await context.agent.call("bb_save", { format }))[1];
}

test("a PDF holds the page's text and no secret, not even one that only print shows", async () => {
  const frame = context.site.page(`<p>Framed text</p>${SECRET}`, { host: "pay.test" });
  const printed = context.site.page('<input autocomplete="one-time-code" value="938271">');
  await context.open(`<style>@media screen { .print { display: none } }</style>
    <h1>Invoice 17</h1>${SECRET}<p>Card 4111 1111 1111 1111</p><input name=city value=Lisbon>
    <iframe src="${frame}"></iframe><iframe class=print src="${printed}"></iframe>`);
  const { text } = await extractText(new Uint8Array(readFileSync(await save("pdf"))), { mergePages: true });
  for (const kept of ["Invoice 17", "Lisbon", "Framed text"]) expect(text).toContain(kept);
  expect(text).not.toMatch(/4111|938271/);
});

test.each(["Paid", "Payé 世界"])("a PDF has no secret in its links, nor in its title %p", async (title) => {
  await context.open(`<title>${title} 4111111111111111</title>${SECRET}
    <a href="/again?(a)&n=4111111111111111">Again</a> <a href="/help">Help</a>`);
  const bytes = readFileSync(await save("pdf"));
  expect((await getMeta(new Uint8Array(bytes))).info.Title).toBe("");
  expect((await extractLinks(new Uint8Array(bytes))).links.flat()).toEqual([`${context.site.origin}/help`]);
  expect(bytes.includes("4111111111111111")).toBe(false);
});

test("a HAR can be saved of a page that did not load, and a picture cannot", async () => {
  await context.agent.fail("bb_navigate", { url: "http://nowhere.invalid/" });
  const { entries } = JSON.parse(readFileSync(await save("har"), "utf8")).log;
  expect(entries.at(-1).response._error).toBe("net::ERR_NAME_NOT_RESOLVED");
  expect(await context.agent.fail("bb_save", { format: "png" })).toStartWith("navigation_failed");
});

test("a PNG shows all of a long page at full size, without secrets", async () => {
  await context.open(`<body style="margin:0;height:9000px">${SECRET}
    <div style="position:absolute;left:100px;top:7990px;width:20px;height:20px;background:lime"></div>`);
  const picture = pixelsOf(readFileSync(await save("png")));
  expect(picture.height).toBe(9000);
  expect(picture.find("lime")).toEqual({ count: 400, x: 110, y: 8000 });
  expect(picture.find("red").count).toBe(0);
});

test("a file of several pieces arrives whole", async () => {
  await context.open(`<body style="margin:0"><canvas id=c width=1200 height=1500 style="display:block"></canvas><script>
    const image = new ImageData(1200, 1500);
    for (let at = 0; at < image.data.length; at += 65536) crypto.getRandomValues(image.data.subarray(at, at + 65536));
    c.getContext("2d").putImageData(image, 0, 0)</script>`);
  const file = readFileSync(await save("png"));
  expect(file.length).toBeGreaterThan(4_000_000);
  expect(pixelsOf(file).height).toBe(1500);
});

test("files are private, and each save makes a new one", async () => {
  await context.open("<title>../../escape</title>Hello");
  const [one, other] = await Promise.all([save("png"), save("png")]);
  expect(one).not.toBe(other);
  expect(dirname(one)).toBe(join(context.stack.bbHome, "output"));
  expect(statSync(one).mode & 0o777).toBe(0o600);
  expect(statSync(dirname(one)).mode & 0o777).toBe(0o700);
});

test("a page too large for a PNG, and a folder that cannot be written, are errors that leave no file", async () => {
  const output = dirname(await save("png"));
  const before = readdirSync(output);
  await context.open('<body style="height:100000px">');
  expect(await context.agent.fail("bb_save", { format: "png" })).toStartWith("too_large");
  expect(readdirSync(output)).toEqual(before);

  await context.open("Hello");
  renameSync(output, `${output}.aside`);
  writeFileSync(output, "");
  expect(await context.agent.fail("bb_save", { format: "png" })).toStartWith("storage_failed");
  rmSync(output);
});

test("a dialog that a page opens as it prints is reported", async () => {
  await context.open(`<script>onbeforeprint = () => alert("Landscape is best")</script>`);
  expect(await context.agent.fail("bb_save", { format: "pdf" })).toStartWith("dialog_open");
  await context.agent.call("bb_dialog", { accept: true });
});
