import { formatSize, quote } from "../../../src/protocol/text";

export type Item = chrome.downloads.DownloadItem;

/** Why a download that has not ended may never end by itself, if that is so. */
export function holdUp({ filename, bytesReceived, totalBytes, danger }: Item): string | undefined {
  if (danger !== "safe" && danger !== "accepted") return "is held until the person keeps it in Chrome's downloads";
  // Chrome reports no danger for a file that it holds because it came over plain HTTP.
  const hasArrived = filename && totalBytes > 0 && bytesReceived === totalBytes;
  return hasArrived ? "has arrived, but Chrome is checking it or waits for the person to keep it" : undefined;
}

export function describe(item: Item): string {
  const { state, filename, fileSize, bytesReceived, totalBytes, error, exists, paused } = item;
  const path = filename ? `${quote(filename)} ` : "";
  if (state === "complete") return `${path}${formatSize(fileSize)}${exists ? "" : ", since moved or deleted"}`;
  if (state === "interrupted") return `${path}failed: ${error}`;
  const held = holdUp(item);
  if (held) return path + held;
  const share = `${formatSize(bytesReceived)}${totalBytes > 0 ? ` of ${formatSize(totalBytes)}` : ""}`;
  return `${path}${paused ? "paused" : "in progress"}, ${share}${filename ? "" : "; Chrome may be asking where to save it"}`;
}
