import { expect, test } from "bun:test";
import { describe as describeDownload } from "../../extension/worker/inspect/download-state";

const UNDER_WAY = { state: "in_progress", danger: "safe", filename: "/d/a.exe", bytesReceived: 5, totalBytes: 9 };

test.each([
  [{ danger: "file" }, `"/d/a.exe" is held until the person keeps it in Chrome's downloads`],
  [{ danger: "accepted" }, '"/d/a.exe" in progress, 5 B of 9 B'],
  [{ filename: "", totalBytes: 0 }, "in progress, 5 B; Chrome may be asking where to save it"],
  [{ danger: "file", state: "interrupted", error: "USER_CANCELED" }, '"/d/a.exe" failed: USER_CANCELED'],
])("a download with %j reads %p", (facts, line) => {
  expect(describeDownload({ ...UNDER_WAY, ...facts })).toBe(line);
});
