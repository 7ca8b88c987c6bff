// The tab's own copy of a view's scene, from which it is restored, or saved without a server.

import { tabStore } from "./storage.js";

export class Backup {
  isCurrent = true;
  #key;
  #copy;

  constructor(view) {
    this.#key = `scene ${view}`;
    this.#copy = tabStore.get(this.#key);
  }

  // `files` are packed and by name, as are those of an earlier copy that was put `aside`.
  // `fingerprint` is that of the file that the view opened on.
  get copy() {
    return this.#copy?.files ? this.#copy : null;
  }

  // A copy too large for the browser's storage still lasts until the page is left.
  keep(copy) {
    tabStore.set(this.#key, (this.#copy = copy));
    this.isCurrent = true;
  }

  async unpack(name) {
    const packed = this.copy?.files[name];
    if (!packed) return null;
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).arrayBuffer();
  }
}
