/** The WebSocket to the server, which reconnects by itself when it drops. */
import { computed, signal } from "@preact/signals";
import type { Commands, Notifications, Requests, Updates } from "./protocol";

const TAKEN_OVER = 4000;
const FORBIDDEN = 403;
const RETRY_MS = { least: 100, most: 2000 };

export const link = signal<"connecting" | "open" | "lost" | "elsewhere" | "replaced">("connecting");
/** Another tab or another studio has this one's place. Its text is out of date, so it must not be edited or kept. */
export const retired = computed(() => link.value === "elsewhere" || link.value === "replaced");

const lastSerial = signal(0);
const acknowledgedSerial = signal(0);
/** Whether the status that the worker has sent reflects every command so far. */
export const acknowledged = computed(() => acknowledgedSerial.value >= lastSerial.value);

const notifications = new EventTarget();
const waiting = new Map<number, PendingRequest>();
let socket: WebSocket | undefined;
let lastId = 0;
let retryMs = RETRY_MS.least;

interface PendingRequest {
  resolve(result: never): void;
  reject(error: Error): void;
}

export function connect(): void {
  const address = new URL("socket", location.href);
  address.protocol = "ws:";
  socket = new WebSocket(address);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = ({ code }) => {
    for (const { reject } of waiting.values()) reject(new Error("the connection to the studio was lost"));
    waiting.clear();
    link.value = code === TAKEN_OVER ? "elsewhere" : "lost";
    if (code === TAKEN_OVER) return;
    setTimeout(reconnect, retryMs);
    retryMs = Math.min(retryMs * 2, RETRY_MS.most);
  };
}

/** A socket does not say why it was refused. A studio started since has a new token, and will never let this page in. */
async function reconnect(): Promise<void> {
  const response = await fetch(".", { method: "HEAD" }).catch(() => null);
  if (response?.status === FORBIDDEN) link.value = "replaced";
  else connect();
}

function receive(message: { type: string; id: number; result: never; error?: string }): void {
  if (message.type === "reply") {
    const pending = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.error === undefined) pending?.resolve(message.result);
    else pending?.reject(new Error(message.error));
    return;
  }
  if (message.type === "hello") {
    retryMs = RETRY_MS.least;
    acknowledgedSerial.value = lastSerial.value = 0;
    link.value = "open";
  }
  notifications.dispatchEvent(new CustomEvent(message.type, { detail: message }));
}

export function on<K extends keyof Notifications>(type: K, listener: (message: Notifications[K]) => void): void {
  notifications.addEventListener(type, (event) => listener((event as CustomEvent).detail));
}

on("ack", ({ serial }) => (acknowledgedSerial.value = serial));

/** An update is dropped while there is no connection. Whatever must survive that is sent again on `hello`. */
export function send<K extends keyof Updates>(type: K, body: Updates[K]): void {
  transmit({ type, ...body });
}

/** Returns whether the command was sent. If it was, it reaches a worker even if the current one dies. */
export function command<K extends keyof Commands>(type: K, body: Commands[K]): boolean {
  const isSent = transmit({ type, serial: lastSerial.value + 1, ...body });
  if (isSent) lastSerial.value++;
  return isSent;
}

export function request<K extends keyof Requests>(type: K, body: Requests[K][0]): Promise<Requests[K][1]> {
  return new Promise((resolve, reject) => {
    if (transmit({ type, id: ++lastId, ...body })) waiting.set(lastId, { resolve, reject });
    else reject(new Error("the studio is not connected"));
  });
}

/** Sends a request that is too large for the socket, or that comes before it is of use. Returns the answer's text. */
export async function post(route: "open" | "upload" | "narration", query: Record<string, string>, body?: Blob) {
  const response = await fetch(`${route}?${new URLSearchParams(query)}`, { method: "POST", body });
  const answer = await response.text();
  if (!response.ok) throw new Error(answer);
  return answer;
}

export function dropConnection(): void {
  socket?.close();
}

function transmit(message: object): boolean {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(message));
  return true;
}
