import { HOOK_EVENTS } from "../shared/hook";
import { trackActions } from "./causes";
import { holdPrinting, keepClipboardPrivate, openInBackground } from "./courtesy";
import { trackUnseenWork } from "./frames";
import { trackImages } from "./images";
import { trackInternals } from "./internals";
import { trackListeners } from "./listeners";
import { onMessage, preventDefault } from "./natives";
import { emulatePlace } from "./place";
import { holdPopups } from "./popups";
import { trackRequests } from "./requests";
import { trackScrolls } from "./scrolls";
import { trackShadows } from "./shadows";
import { trackTimers } from "./timers";

// The debugger runs this again in a document each time that it attaches.
if (performance.dispatchEvent(new Event(HOOK_EVENTS.presence, { cancelable: true }))) {
  onMessage(HOOK_EVENTS.presence, preventDefault);
  trackActions();
  trackTimers();
  trackRequests();
  trackImages();
  trackScrolls();
  keepClipboardPrivate();
  openInBackground();
  holdPopups();
  holdPrinting();
  trackListeners();
  trackInternals();
  trackShadows();
  emulatePlace();
  trackUnseenWork();
}
