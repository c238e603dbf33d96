type Link = HTMLAnchorElement | HTMLAreaElement;

function isLink(node: EventTarget): node is Link {
  return (node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement) && node.href !== "";
}

function keepsClick(node: EventTarget): boolean {
  if (node instanceof HTMLLabelElement) return node.control !== null;
  return node instanceof HTMLInputElement && (node.type === "checkbox" || node.type === "radio");
}

/** The link that Chrome follows for a click with this path. It follows none in an editor, or around a check box. */
export function linkFollowedBy(path: EventTarget[]): Link | undefined {
  const taker = path.find((node) => isLink(node) || keepsClick(node));
  return taker && isLink(taker) && !taker.isContentEditable ? taker : undefined;
}
