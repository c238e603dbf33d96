import { IDLE_SCREENCAST } from "../../shared/screencast";
import { prepareParking } from "./parking";
import { holdsWork } from "./record";
import type { Tab } from "./tab";

const AWAKE_MS = 2000;

/** Has a background tab draw frames and take input while it is in use, and lets it rest when it is idle. */
export class Drawing {
  private awake = false;
  private unfocused = false;
  private dozing: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly tab: Tab) {
    const { session } = tab;
    // Without this, input to a background tab is acknowledged and lost.
    session.prepare((sessionId) => [
      session.send("Emulation.setFocusEmulationEnabled", { enabled: true }, sessionId).catch(() => {}),
    ]);
    session.detachments.watch(() => {
      this.awake = false;
    });
  }

  start(): void {
    if (this.awake) return;
    this.awake = true;
    if (!this.tab.isInCall) this.dozeSoon();
    if (this.unfocused) this.emulateFocus(true);
    this.tab.session.post("Page.startScreencast", IDLE_SCREENCAST);
    this.interceptChoosers(true);
  }

  async restart(): Promise<void> {
    this.tab.session.post("Page.stopScreencast", undefined);
    this.emulateFocus(true);
    await this.tab.send("Page.startScreencast", IDLE_SCREENCAST);
  }

  dozeSoon(): void {
    this.cancelDoze();
    this.dozing = setTimeout(() => this.doze(), AWAKE_MS);
  }

  cancelDoze(): void {
    clearTimeout(this.dozing);
  }

  private doze(): void {
    if (!this.awake) return;
    this.awake = false;
    this.park().catch(() => {});
    this.tab.session.post("Page.stopScreencast", undefined);
    this.interceptChoosers(false);
  }

  private async park(): Promise<void> {
    const { session, frames, health, record } = this.tab;
    const uniqueContextId = frames.main.scriptWorld;
    if (!uniqueContextId || health.obstacle()) return;
    await prepareParking(session, uniqueContextId, holdsWork(record));
    if (!this.awake) this.emulateFocus(false);
  }

  private emulateFocus(enabled: boolean): void {
    const { session } = this.tab;
    this.unfocused = !enabled;
    for (const target of session.targets) session.post("Emulation.setFocusEmulationEnabled", { enabled }, target);
  }

  private interceptChoosers(enabled: boolean): void {
    const { session } = this.tab;
    for (const target of session.targets) session.post("Page.setInterceptFileChooserDialog", { enabled }, target);
  }
}
