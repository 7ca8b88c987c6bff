// The tab's one WebSocket, shared out among the views as channels.

import { Channel } from "./channel.js";
import { decode, encode } from "./protocol.js";
import { tabStore } from "./storage.js";

export class Link {
  #socket = null;
  #channels = new Map();
  #isGreeted = false;
  hello = null; // the latest, which outlasts its connection

  constructor({ onHello, onClose }) {
    Object.assign(this, { onHello, onClose });
  }

  get isOpen() {
    return this.#isGreeted && this.#socket.readyState === WebSocket.OPEN;
  }

  connect() {
    if (this.#socket && this.#socket.readyState !== WebSocket.CLOSED) return;
    const resume = encodeURIComponent(tabStore.get("session") ?? "");
    const { host, pathname } = new URL("session", location.href); // under the address's secret
    this.#socket = new WebSocket(`ws://${host}${pathname}?resume=${resume}`);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) => this.#receive(decode(data));
    this.#socket.onclose = ({ reason }) => {
      this.#isGreeted = false;
      for (const channel of this.#channels.values()) channel.drop();
      this.onClose(reason);
    };
  }

  channel(view) {
    if (!this.#channels.has(view)) this.#channels.set(view, new Channel(this, view));
    return this.#channels.get(view);
  }

  send(message) {
    if (this.isOpen) this.#socket.send(encode(message));
  }

  #receive({ type, view, ...message }) {
    if (type === "hello") {
      [this.hello, this.#isGreeted] = [message, true];
      tabStore.set("session", message.session);
      this.onHello(message);
    } else {
      this.channel(view).receive(type, message);
    }
  }
}
