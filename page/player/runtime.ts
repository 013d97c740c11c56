/** The worker that runs the script. */
import type { Calls, Reply } from "./protocol";

declare const WORKER: string;

export class Runtime {
  // From disk, Chromium starts a module worker only from a `data:` URL.
  private readonly worker = new Worker(`data:text/javascript,${encodeURIComponent(WORKER)}`, { type: "module" });

  private latest: Promise<unknown> = Promise.resolve();

  /** Makes a call, once those before it have been answered. */
  call<Method extends keyof Calls>(method: Method, parameters: Calls[Method]): Promise<Reply> {
    const post = () => this.post(method, parameters);
    return (this.latest = this.latest.then(post, post));
  }

  private post(method: string, parameters: object): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.worker.onmessage = ({ data }: MessageEvent<Reply>) =>
        data.error ? reject(new Error(data.error)) : resolve(data);
      this.worker.onerror = ({ message }) => reject(new Error(message || "This browser cannot start the player."));
      this.worker.postMessage({ method, parameters });
    });
  }

  stop(): void {
    this.worker.terminate();
  }
}
